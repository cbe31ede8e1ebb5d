"""`grade init`: a first rubric, from what a folder holds.

folder.py   finds the model and the inputs
checks.py   turns them into checks
rubric.py   writes the rubric, with its comments
"""
