"""Scores for taggers and annotators."""
