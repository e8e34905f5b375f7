"""From paths to batches: which files, in which format, and which field has what."""
