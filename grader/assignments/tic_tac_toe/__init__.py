"""Tic-tac-toe: a whole program is played on a terminal, and judged by what its screen shows."""

from grader.assignments.tic_tac_toe.assignment import TicTacToe

ASSIGNMENT = TicTacToe
