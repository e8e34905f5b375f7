"""Cuts ordinary text into words and sentences."""
