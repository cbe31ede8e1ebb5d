"""Blackjack for chips with seven special cards: a function for each step, played by pressing buttons."""

from grader.assignments.special_blackjack.assignment import SpecialBlackjack

ASSIGNMENT = SpecialBlackjack
