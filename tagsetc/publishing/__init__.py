"""Puts the generated files and the manual in a folder, or on a local server."""
