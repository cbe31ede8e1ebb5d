"""Any console program, defined by a rubric alone and judged against the course's model program."""

from grader.assignments.console.assignment import Console

ASSIGNMENT = Console
