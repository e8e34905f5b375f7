"""Existing resources, each of which turns a text into named columns of evidence."""
