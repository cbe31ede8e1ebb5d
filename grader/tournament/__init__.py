"""Ranks the strategies of a graded class over the same games."""
