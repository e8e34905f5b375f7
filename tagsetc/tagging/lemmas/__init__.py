"""The lemmatiser."""
