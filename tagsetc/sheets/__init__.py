"""The sheets that `select` writes and people correct."""
