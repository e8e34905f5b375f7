"""Learns a mapping from a text that has the tags of two tagsets."""
