"""Turning faults into findings that a student can learn from."""
