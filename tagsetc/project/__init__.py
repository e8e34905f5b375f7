"""A project: its spec and corpora, what people decided about them, and the loop of tagging and correcting."""
