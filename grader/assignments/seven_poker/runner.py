"""Runs series of games on a built submission, through the driver for its language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import PokerCase, Series
from grader.assignments.seven_poker.lookup import cpp_lookup, python_lookup
from grader.assignments.seven_poker.own_kit.adapter import GENERATED, built_in
from grader.assignments.seven_poker.trace import Trace, TracedGame, events_in, read_trace
from grader.judging.assignment import Job
from grader.languages.base import Driver, Program
from grader.sandbox.base import Command, Outcome, SandboxWrapper
from reference.seven_poker.rules import Rules

_HERE = Path(__file__).parent


@cache
def driver(language: str, ace_low: bool) -> Driver:
    folder = _HERE / "kit" / "driver" / language
    files = {path.name: path.read_text("utf-8") for path in sorted(folder.iterdir()) if path.is_file()}
    if language == "python":
        files["deckgrader_wire.py"] = (_HERE / "wire.py").read_text("utf-8")
        files["deckgrader_lookup.py"] = python_lookup(ace_low, watched=True)
        return Driver(shared=files, entry="deckgrader_supervisor.py")
    del files["adapter.h"]
    bound = {"binding.cpp": files.pop("binding.cpp"), GENERATED: built_in().generated()}
    return Driver(bound, {**files, "deckgrader_lookup.h": cpp_lookup(ace_low)}, vector_element="Card")


@dataclass(frozen=True, kw_only=True)
class FirstRunCache(SandboxWrapper):
    """Does not repeat the first run, since trying another ruling mostly plays the very same games."""

    kept: list[tuple[Command, bytes, Outcome]] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        if not self.kept:
            self.kept.append((command, stdin, self.inner.run(command, stdin)))
        return self.kept[0][2] if self.kept[0][:2] == (command, stdin) else self.inner.run(command, stdin)


@dataclass
class DriverRunner:
    """`Attribution` changes its settings, as it learns what help the submission needs."""

    job: Job[Any]
    rules: Rules
    keeping: int = wire.REVIVE
    guided: bool = False  # stack the whole deck with the user's next card
    hung: int = 0  # the steps, one bit each, that have used up a whole time limit
    games_played: int = 0

    def play(self, series: Iterable[Series]) -> list[TracedGame]:
        return self.run(list(series)).games

    def play_alone(self, cases: Iterable[PokerCase]) -> list[TracedGame]:
        return self.play([case] for case in cases)

    def run(
        self, series: Sequence[Series], debug_build: Program | None = None, skipped: Iterable[int] = ()
    ) -> Trace:
        """The driver stands in for the `skipped` steps."""
        cases = [case for one in series for case in one]
        if not cases:
            return Trace()
        # A burnt card comes off the deck unseen by the driver, which can't then put the user's on top.
        guided = self.guided or self.rules.dead_seats_burn
        replaced = sum(1 << kind for kind in skipped) & 0xFF
        settings = (self.rules.face_up_cards, self.rules.last_card_face_down, guided, replaced, self.hung)
        setup = wire.SETUP.pack(*settings, debug_build is not None, *self.rules.stakes, len(cases))
        scripts = (case.script(not index, self.keeping) for one in series for index, case in enumerate(one))
        outcome = self.job.run(setup + b"".join(scripts), program=debug_build)
        trace = read_trace(outcome.stdout, cases, self.rules, {*accumulate(map(len, series))})
        self.games_played += len(trace.games)
        for kind in {step.kind for _, _, step in events_in(trace.games) if step.ending == wire.HUNG}:
            self.hung |= 1 << kind & 0xFF
        trace.ending, trace.errors = outcome.ending, outcome.stderr.decode(errors="replace")
        return trace
