"""Python, on the interpreter that runs the grader."""

from grader.languages.python.language import Python

LANGUAGE = Python
