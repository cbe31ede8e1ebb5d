"""Five-card draw against a dealer: the two classes of an applet, without its window."""

from grader.assignments.draw_poker.assignment import DrawPoker

ASSIGNMENT = DrawPoker
