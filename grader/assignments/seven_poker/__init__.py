"""Seven Poker: cases are played by a driver, whose trace is judged and then explained."""

from grader.assignments.seven_poker.assignment import SevenPoker

ASSIGNMENT = SevenPoker
