"""Python, on the interpreter that runs the grader."""
