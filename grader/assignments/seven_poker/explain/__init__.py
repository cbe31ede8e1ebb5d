"""Turns failures into findings that a student can learn from."""
