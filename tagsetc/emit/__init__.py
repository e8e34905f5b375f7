"""Turns a compiled tagset into the text of the files that `build` writes."""
