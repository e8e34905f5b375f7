"""Checks a corpus against a tagset."""
