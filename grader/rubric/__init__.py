"""Rubric files: rulings, limits, items and points."""
