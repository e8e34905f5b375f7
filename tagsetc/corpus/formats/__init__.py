"""One file for each format, and the registry that lists them."""
