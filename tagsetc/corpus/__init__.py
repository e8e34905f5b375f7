"""Reads and rewrites corpus files, as columnar batches."""
