"""Judging recorded games, each step from the program's own previous board."""
