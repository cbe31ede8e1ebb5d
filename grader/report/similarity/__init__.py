"""Finds submissions that share passages. It informs a person, and never changes a score."""
