"""Homework that a rubric and a model define, apart from how its cases are run and compared.

assignment.py   `Homework`: files, items, the starter, the handout, hidden items
rules.py        its keys under `rules`
model.py        the course's model solution, built apart from any submission
templates.py    generated cases, and the smaller choices that shrink them
memory.py       `memory: true`
drafting/       `grade init`
"""
