"""Plays and judges one built submission, as the framework asks."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec

from grader.assignments.seven_poker import explain, mistakes, reruns, shrinking, wire
from grader.assignments.seven_poker.cases.case import Series, series_in
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.decks import SevenPokerDeck
from grader.assignments.seven_poker.judge import hand, header
from grader.assignments.seven_poker.judge.attribution import Attribution
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.evidence import right_answers, wrong_check
from grader.assignments.seven_poker.judge.games import GamesJudge
from grader.assignments.seven_poker.mistakes.hands import share_causes
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.own_kit.files import SevenPokerRules
from grader.assignments.seven_poker.runner import DriverRunner
from grader.assignments.seven_poker.thorough import ThoroughRun
from grader.assignments.seven_poker.trace import Trace, events_in
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.judging.assignment import Assignment, Job, Stop
from grader.judging.checks import Blocked, Check, Evidence, Passes
from grader.judging.examiner import Examiner, Replay
from grader.judging.misconceptions import Mistake
from grader.judging.reruns import JudgedCall
from grader.languages.base import Program
from grader.model.findings import Diff, Exhibit, Finding, Flag, Verdict
from grader.model.messages import msg

_NO_START = msg(
    "The program stops before any of its functions is called. Look at its globals and constructors."
)


class PokerExaminer(Examiner[SevenPokerRules, Series]):
    """A check's `detail` is a `Failure`, or a ready `Finding` if it comes from no game."""

    tries_rulings = True
    shrink_budget = shrink_batch = 24
    rerun_budget = 150
    own_names: Mapping[str, str] = {}  # a course's, for the built-in kit's

    def __init__(
        self, assignment: Assignment[SevenPokerRules, SevenPokerDeck], job: Job[SevenPokerDeck]
    ) -> None:
        super().__init__(assignment, job)
        self.starter = assignment.starter(job.language.name)
        self.runner = DriverRunner(job, self.rules)
        self.games_judge = GamesJudge(self.rules, OutputReader(self.rules))
        self.trace = Trace()  # of the planned games
        self.attribution: Attribution | None = None
        self.failures: list[Failure] = []
        self.remarks: list[Flag] = []

    def cases(self) -> list[Series]:
        decks = (series for deck in self.job.decks for series in series_in(deck, self.rules))
        return [*decks, *games_for(self.job.seed, self.rules)]

    def judge(self, cases: Sequence[Series]) -> Iterable[Evidence]:
        """The planned games give their evidence in `attribute`, which may have to play them again."""
        if self.attribution:
            judged = self.attribution.more(cases)
            right = (Passes(item, count) for item, count in judged.log.passes_by_item().items())
            return [*(wrong_check(failure, judged, with_history=True) for failure in judged.failures), *right]
        self.trace = self.runner.run(cases)
        if self.trace.games:
            self.attribution = Attribution(self.runner, self.games_judge, cases, self.trace.games)
            self.remarks += _remarks(self.trace, sum(map(len, cases)))
        return ()

    def attribute(self, evidence: list[Evidence]) -> Iterator[Evidence]:
        yield from self._checks_without_a_game()
        if not (attribution := self.attribution):
            self.remarks.append(Flag("review", "never_started", _NO_START))
            yield from (Blocked(item, _NO_START) for item in self.items)
            return
        self.failures = attribution.settle()
        if self.job.thorough:
            more, warnings = ThoroughRun(attribution).run()
            self.failures += more
            self.remarks += warnings
        wrong = [wrong_check(failure, attribution.judged) for failure in self.failures]
        share_causes(wrong)
        yield from wrong
        yield from right_answers(attribution, {check.item for check in wrong})

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return (
            mistakes.candidates(wrong, self.attribution.judged, self.games_judge) if self.attribution else ()
        )

    def retry(self, blocked: Collection[str]) -> Iterator[Evidence]:
        """Without `mine`, a rare combination may never have reached the table."""
        if self.attribution and self.attribution.judged.log.answers[hand.TABLE]:
            ratings, failures = self.attribution.lay_out(blocked)
            yield from (wrong_check(failure, self.attribution.judged) for failure in failures)
            wrong = {failure.game for failure in failures}
            for rating in (rating for rating in ratings if rating.game not in wrong):
                item = hand.ITEMS[rating.expected.name]
                yield Passes(item, 1, [rating.expected], item)

    def count_cases(self, planned: Sequence[Series]) -> int:
        return self.runner.games_played

    def simpler(self, check: Check) -> Iterable[Series]:
        return shrinking.simpler_games(failure, self.rules) if (failure := _failure_of(check)) else ()

    def same_failure(self, check: Check, other: Check) -> bool:
        failure = _failure_of(check)
        return failure is not None and shrinking.may_replace(other.detail, failure)

    def explain(self, check: Check) -> Finding:
        if (failure := _failure_of(check)) and self.attribution:
            return explain.finding(failure, self.crash(check), self.attribution)
        finding: Finding = check.detail
        return finding

    def deck(self, check: Check) -> SevenPokerDeck:
        return explain.deck_of(_failure_of(check))

    def rerun(self, check: Check, program: Program) -> str:
        if not (failure := _failure_of(check)):
            return self.runner.run(self.cases()[:1], program).errors
        game = failure.game
        other_faults = {step.kind for step in game.steps if step.ending} - {failure.step.kind}
        return self.runner.run([game.series()], program, other_faults).errors

    def stop(self, check: Check) -> Stop | None:
        if not (failure := _failure_of(check)):
            return None
        steps, game = failure.game.steps[: failure.index + 1], failure.game.earlier
        while game:
            steps, game = [*game.steps, *steps], game.earlier
        # A fault that shows in the course's own step was made by the last call before it.
        calls = [FUNCTIONS[s.kind] for s in steps if s.kind in FUNCTIONS and s.ending != wire.SKIPPED]
        return Stop(calls[-1], calls[:-1].count(calls[-1])) if calls else None

    def needed_help(self, wrong: Sequence[Check]) -> bool:
        return not self.attribution or (bool(wrong) and self.attribution.needed_help())

    def flags(self, verdicts: Mapping[str, Verdict]) -> Iterable[Flag]:
        return (*self.remarks, *header.suspicions(self.job.sources))

    def exhibits(self) -> Iterator[Exhibit]:
        if self.attribution:
            game = explain.sample_game(self.attribution.judged.games, self.failures)
            yield explain.narrate(msg("One game, step by step"), [game], self.failures, self.games_judge)

    def replay(self, deck: SevenPokerDeck) -> Replay:
        label, wrong = msg("This deck, step by step"), list(self._checks_without_a_game())
        if not self.attribution:
            return Replay(Diff(label, "", self.trace.start_up_error or _NO_START), wrong)
        judged, failures = self.attribution.replay(series_in(deck, self.rules), self.failures)
        wrong += (wrong_check(failure, judged) for failure in failures)
        return Replay(explain.narrate(label, judged.games, failures, self.games_judge), wrong)

    def cases_showing(self, wrong: Mapping[str, int]) -> list[Series]:
        decks = sum(len(deck.series()) for deck in self.job.decks)
        return reruns.series_showing(self.cases(), decks, wrong, slow=self.job.language.name == "python")

    def right_answers(self, evidence: Sequence[Evidence], wrong: Sequence[Check]) -> Iterable[Check]:
        return reruns.right_calls(self.attribution, wrong) if self.attribution else ()

    def run_again(self, checks: Sequence[Check]) -> Iterator[list[JudgedCall]]:
        if self.attribution:
            yield list(reruns.play_again(self.attribution, checks, self.own_names))

    def failed_by(self, deck: SevenPokerDeck) -> Collection[str]:
        self.judge(list(series_in(deck, self.rules)))
        return {failure.item for failure in self.attribution.judged.failures} if self.attribution else ()

    def _checks_without_a_game(self) -> Iterator[Check]:
        if not self.attribution:
            first, report = next(iter(self.items)), self.trace.start_up_error
            yield Check(first, False, size=(), crash_report=report, detail=Finding(_NO_START))
            return
        changes = (
            *header.changed_constants(self.trace.changed_constants),
            *header.changed_members(self.starter, self.job.sources),
        )
        for number, finding in enumerate(changes):
            shown = msgspec.structs.replace(finding, mistake=None) if number else finding
            yield Check(header.HEADER, False, size=(), kind=number, detail=shown)


def _failure_of(check: Check) -> Failure | None:
    return replace(check.detail, item=check.item) if isinstance(check.detail, Failure) else None


def _remarks(trace: Trace, planned: int) -> Iterator[Flag]:
    noted = {(step.notes, step.kind) for _, _, step in events_in(trace.games)}
    for kind, function in FUNCTIONS.items():
        if any(notes & wire.SEEDED_RAND for notes, step in noted if step == kind):
            text = msg(
                "`{function}` calls `srand`, which grading ignores. The course's mains seed `rand`.",
                function=function,
            )
            yield Flag("warning", "srand", text)
        if any(notes & wire.READ_INPUT for notes, step in noted if step == kind):
            text = msg(
                "`{function}` reads standard input. In grading it finds only Enter; a pause costs nothing.",
                function=function,
            )
            yield Flag("warning", "reads_input", text)
    if len(trace.games) < planned:
        text = msg(
            "Only {played} of {planned} games could be played; the run ended by: {ending}.",
            played=len(trace.games),
            planned=planned,
            ending=trace.ending,
        )
        yield Flag("review", "games_unplayed", text)
