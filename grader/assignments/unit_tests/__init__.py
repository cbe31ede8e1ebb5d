"""The tests that a course already has, run through their own framework.

assignment.py   the assignment, as the engine sees it
rules.py        the keys under `rules`
suite.py        the course's tests: which a check names, and the files without the others
building.py     the programs that hold them: one for the visible tests, and one for the hidden
running.py      runs tests, so that a crash or a hang costs one case
examiner.py     checks, findings and replays
case_search.py  what would catch a mutant

What is known of each framework is in `languages/`.
"""

from grader.assignments.unit_tests.assignment import UnitTests

ASSIGNMENT = UnitTests
