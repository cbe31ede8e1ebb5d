"""The one judging framework: from an assignment's checks to verdicts, findings and kits.

assignment.py           the interface between the engine and any assignment
checked_assignment.py   `CheckedAssignment`, which runs the steps below in order
examiner.py             what an assignment supplies: its cases, its judge, its explanations
checks.py               the evidence: `Check`, `Passes`, `Blocked`
verdicts.py             which items fail, pass or are blocked
misconceptions.py       which known mistake explains the wrong answers
shrinker.py             the simplest case that fails in the same way
crashes.py              the line at which a program crashed
reflection.py           source code that may reach past the kit
course_program.py       whether the course's real main finishes a game
kits.py                 starters, kits and handouts, from templates
"""
