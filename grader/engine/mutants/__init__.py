"""`grade regress --mutants`: proves a rubric's cases by grading small changes of the model.

changes.py   the mutants of a model, and which of them are tried
trial.py     grades one, and seeks a case that catches it if it keeps full marks
proof.py     all of them, on every core
"""
