"""The judging module of a blackjack and poker game: five functions, each asked alone."""

from grader.assignments.card_judge.assignment import CardJudge

ASSIGNMENT = CardJudge
