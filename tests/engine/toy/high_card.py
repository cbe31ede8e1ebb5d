"""A tiny assignment for testing the engine: read hands of ranks, print each one's highest and its sum."""

import os
import random
from pathlib import Path
from typing import Literal

import msgspec

from grader.judging.assignment import Assignment, Deck, Files, Rule
from grader.languages.base import Driver
from grader.model.errors import UsageError
from grader.model.findings import Diff, Examination, Finding, Verdict
from grader.model.messages import verbatim

STARTERS = {
    "python": {"hand.py": "import sys\n\nfor line in sys.stdin:\n    print(0, 0)\n"},
    "cpp": {"hand.cpp": "int main() { return 0; }\n"},
}


class Rules(msgspec.Struct, frozen=True):
    ace: Literal["high", "low"] = "high"
    hands: int = 20
    starter: Path | None = None  # the course's own hand.py
    unreachable_item: bool = False

    def __post_init__(self):
        if self.hands < 1:
            raise ValueError("hands must be at least 1")


class Hand(Deck, frozen=True, kw_only=True):
    ranks: tuple[int, ...]


class HighCard(Assignment[Rules, Hand]):
    rules_type = Rules
    deck_type = Hand

    def files(self):
        return {language: Files(tuple(files)) for language, files in STARTERS.items()}

    def items(self):
        items = {
            "hand.highest": Rule(verbatim("Highest"), verbatim("Print the highest rank."), ("ace",)),
            "hand.sum": Rule(verbatim("Sum"), verbatim("Print the sum of the ranks.")),
        }
        if self.rules.unreachable_item:
            items["hand.joker"] = Rule(verbatim("Joker"), verbatim("No deck holds one."))
        return items

    def starter(self, language):
        if self.rules.starter and language == "python":
            return {"hand.py": self.rules.starter.read_text()}
        return STARTERS[language]

    def kit(self, language, handout):
        return {**self.starter(language), "docs/handout.md": f"# {handout.title}\n{dict(handout.points)}\n"}

    def driver(self, language):
        return Driver()

    def course_files(self):
        return (self.rules.starter,) if self.rules.starter else ()

    def check_course(self, starter):
        if starter.run(b"").code:
            raise UsageError("the starter fails on empty input")

    def examine(self, job):
        # Tests of interruption stop a batch here, with a submission's program running.
        if (gate := os.environ.get("TOY_GATE")) and os.path.exists(gate) and "wait" in str(job.sources):
            Path(gate).write_text(str(os.getpid()))
            job.run(b"", "wait")
        chance = random.Random(job.seed)
        count = self.rules.hands * (10 if job.thorough else 1)
        hands = [Hand(format=1, ranks=tuple(chance.sample(range(1, 14), 3))) for _ in range(count)]
        hands = [Hand(format=1, ranks=(1, 5)), *hands, *job.decks]
        lines = self._play(hands, job).splitlines()
        if "grader bug" in lines:
            raise RuntimeError("the judge tripped")
        lines += [""] * len(hands)
        job.progress(len(hands), len(hands))
        verdicts = {"hand.joker": Verdict("passed")} if self.rules.unreachable_item else {}
        for column, item in enumerate(("hand.highest", "hand.sum")):
            wrong = [
                hand
                for hand, line in zip(hands, lines, strict=False)
                if line.split()[column : column + 1] != [self.transcript(hand).split()[column]]
            ]
            findings = tuple(
                Finding(verbatim("Wrong answer"), replay=hand.on_one_line()) for hand in wrong[:1]
            )
            verdicts[item] = Verdict("failed" if wrong else "passed", findings, None, len(hands), len(wrong))
        return Examination(len(hands), verdicts)

    def transcript(self, deck):
        highest = 1 if self.rules.ace == "high" and 1 in deck.ranks else max(deck.ranks)
        return f"{highest} {sum(deck.ranks)}\n"

    def replay(self, deck, job):
        return Diff(verbatim("Answers"), self.transcript(deck), self._play([deck], job))

    def _play(self, hands, job):
        text = "".join(" ".join(map(str, hand.ranks)) + "\n" for hand in hands)
        return job.run(text.encode()).stdout.decode(errors="replace")


ASSIGNMENT = HighCard
