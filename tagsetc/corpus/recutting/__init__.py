"""Splits and merges tokens and sentences in a file, where its format can hold that without harm to other layers."""
