"""Functions and classes, defined by a rubric alone and judged by the values that calls give.

assignment.py   the assignment, as the engine sees it
rules.py        the rubric's keys
cases.py        a case: calls, each with the value that it must give
generating.py   cases from templates and from the course's generators
values.py       values: how they are written and compared
wire.py         what a language's evaluator is sent, and what it answers
running.py      runs cases, so that a crash or a hang costs one alone
model.py        the model's answers
examiner.py     judges, shrinks and replays
case_search.py  new calls, to catch a mutant
mistakes.py     the known mistakes
explain.py      a wrong answer as a finding
"""

from grader.assignments.functions.assignment import Functions

ASSIGNMENT = Functions
