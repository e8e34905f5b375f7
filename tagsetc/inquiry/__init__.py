"""Answers to questions about a tagset: what a tag means, what a rule does, what a revision changes."""
