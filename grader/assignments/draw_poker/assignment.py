"""Draw Poker, as the engine sees it."""

from collections.abc import Mapping

from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.draw_poker.decks import DrawDeck
from grader.assignments.draw_poker.examiner import DrawExaminer
from grader.assignments.draw_poker.items import items
from grader.assignments.draw_poker.play import (
    line,
    reference_play,
)
from grader.judging.assignment import Files, Job, Rule
from reference.draw_poker.rules import Rules


class DrawPoker(CalledAssignment[Rules, DrawDeck]):
    rules_type = Rules
    deck_type = DrawDeck
    rubric_name = "draw_poker"
    one_game = (b"3\n0 1\n", b"judge() =")

    def files(self) -> Mapping[str, Files]:
        return {
            "java": Files(("Poker3.java", "Player.java")),
            "python": Files(("poker3.py",)),
            "cpp": Files(("poker3.cpp",), ("poker3.h",)),
        }

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def examiner(self, job: Job[DrawDeck]) -> DrawExaminer:
        return DrawExaminer(self, job)

    def transcript(self, deck: DrawDeck) -> str:
        return "".join(f"{line(call, state).say()}\n" for call, state in reference_play(deck, self.rules))
