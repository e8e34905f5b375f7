"""Trains a tagger and a lemmatiser on a small sample, with existing resources as evidence."""
