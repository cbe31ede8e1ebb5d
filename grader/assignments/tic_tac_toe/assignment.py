"""Tic-tac-toe, as the engine sees it."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from grader.assignments.tic_tac_toe.decks import Script, TicTacToeRules
from grader.assignments.tic_tac_toe.items import items
from grader.judging.assignment import Files, Job, Rule
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.examiner import Examiner
from grader.model.findings import Diff, Examination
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

    def examine(self, job: Job[Script]) -> Examination:
        from grader.assignments.tic_tac_toe.mistakes import rulings_behind
        from grader.assignments.tic_tac_toe.play.instructions import SETTINGS, how_to_play

        examination = super().examine(job)
        unread = examination.undecided or any(flag.code == "screen_unread" for flag in examination.flags)
        verdicts = {
            item: replace(verdict, settings=rulings_behind(verdict, self.rules))
            for item, verdict in examination.verdicts.items()
        }
        return replace(
            examination, verdicts=verdicts, offers=SETTINGS if unread or how_to_play(job.settings) else ()
        )

    def replay_all(self, decks: Sequence[Script], job: Job[Script]) -> list[Diff]:
        settings = {key: text for deck in decks for key, text in deck.how_to_play.items()}
        return super().replay_all(decks, dataclasses.replace(job, settings={**job.settings, **settings}))

    def transcript(self, deck: Script) -> str:
        return transcript(deck.moves, deck.starter, self.rules)

    def template_values(self) -> Mapping[str, object]:
        return {"sample": transcript(_SAMPLE_MOVES, "X", self.rules)}
