"""From the text of a spec to its statements, and back."""
