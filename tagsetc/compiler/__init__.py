"""From the statements of a spec to a compiled tagset, with every mistake reported."""
