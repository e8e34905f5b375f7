"""Corpus files, as batches of columns: their formats, and how they are read and written."""
