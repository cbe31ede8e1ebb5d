"""Tic-tac-toe on a square board of any size."""
