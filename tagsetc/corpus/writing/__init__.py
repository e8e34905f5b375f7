"""From new tags to files: where the tags go, and what a change of format keeps."""
