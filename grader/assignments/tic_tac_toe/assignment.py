"""Tic-tac-toe, as the engine sees it."""

from collections.abc import Mapping
from typing import Any

from grader.assignments.tic_tac_toe.decks import Script, TicTacToeRules
from grader.assignments.tic_tac_toe.items import items
from grader.judging.assignment import Files, Job, Rule
from grader.judging.checked import CheckedAssignment
from grader.judging.examiner import Examiner
from reference.tic_tac_toe.transcript import transcript

_STARTERS = {"cpp": "tic_tac_toe.cpp", "python": "tic_tac_toe.py"}
_SAMPLE_MOVES = ("2 2", "2 2", "3 1")


class TicTacToe(CheckedAssignment[TicTacToeRules, Script]):
    rules_type = TicTacToeRules
    deck_type = Script

    def files(self) -> Mapping[str, Files]:
        return {language: Files((name,), any_name=True) for language, name in _STARTERS.items()}

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def examiner(self, job: Job[Script]) -> Examiner[TicTacToeRules, Any]:
        # Imported late, as the terminal's libraries are slow to load.
        from grader.assignments.tic_tac_toe.examiner import examiner_for

        return examiner_for(self, job)

    def transcript(self, deck: Script) -> str:
        return transcript(deck.moves, deck.starter, self.rules)

    def template_values(self) -> Mapping[str, object]:
        return {"sample": transcript(_SAMPLE_MOVES, "X", self.rules)}
