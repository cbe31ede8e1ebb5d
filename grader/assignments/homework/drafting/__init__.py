"""`grade init`: a first rubric, from what a folder holds.

folder.py   finds the model, the tests and the inputs
checks.py   turns them into checks, for each kind of homework
calls.py    guesses calls for a model's functions and classes
rubric.py   writes the rubric, with its comments
"""
