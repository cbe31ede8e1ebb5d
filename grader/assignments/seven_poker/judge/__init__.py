"""Judges each step of a trace from the state before it. One module a section of the rubric."""
