"""Drafts a spec from the tags that a corpus has."""
