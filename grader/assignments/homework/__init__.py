"""What `console`, `functions` and `unit_tests` share: homework that a rubric and a model define.

assignment.py   `Homework`: files, items, the starter, the handout, hidden items
examiner.py     what the examiners of `console` and `functions` share
rules.py        the keys that each kind has under `rules`
model.py        the course's model solution, built apart from any submission
templates.py    generated cases, and the smaller choices that shrink them
case_search.py  the search for a case that catches a mutant, with the inputs of `variations.py`
memory.py       `memory: true`
limits.py       how a student is told that a run met a limit
drafting/       `grade init`
"""
