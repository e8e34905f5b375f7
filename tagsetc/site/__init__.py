"""The manual of a tagset, as a static site built with mkdocs."""
