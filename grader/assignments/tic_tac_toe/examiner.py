"""Plays a program's games and hands the checks to the framework, or says why it can't be played."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from msgspec import structs

from grader.assignments.tic_tac_toe import explain
from grader.assignments.tic_tac_toe.attribution import charged_once
from grader.assignments.tic_tac_toe.cases import (
    alternatives,
    computer_plans,
    shorter,
    transposed,
    two_player_scripts,
)
from grader.assignments.tic_tac_toe.decks import Script, TicTacToeRules
from grader.assignments.tic_tac_toe.judge.moves import Fault, MoveCheck, broke, crash_report, last_output
from grader.assignments.tic_tac_toe.judge.program import ProgramJudge
from grader.assignments.tic_tac_toe.mistakes import EMPTY_CELLS_WIN, departure, other_mistakes
from grader.assignments.tic_tac_toe.play.calibration import Calibration, Probe, calibrate, run_probe
from grader.assignments.tic_tac_toe.play.games import GamePlan, GameRunner, PlayedGame
from grader.assignments.tic_tac_toe.play.instructions import how_to_play, read_instructions
from grader.assignments.tic_tac_toe.play.launcher import Launcher, is_runaway
from grader.assignments.tic_tac_toe.slips import inferred_mistakes
from grader.judging.assignment import Assignment, Job
from grader.judging.checks import Blocked, Check, Evidence, Passes
from grader.judging.crashes import with_crash
from grader.judging.examiner import Examiner, Replay
from grader.judging.misconceptions import Mistake
from grader.judging.reruns import PRINTED, JudgedCall, Subject
from grader.languages.base import Program
from grader.model.errors import UsageError
from grader.model.findings import Diff, Examination, Exhibit, Finding, Flag, Listing, Verdict
from grader.model.messages import Message, joined, msg
from reference.tic_tac_toe.rules import EMPTY
from reference.tic_tac_toe.transcript import transcript

# A computer may never allow these, and a crowded board may have no draw.
MAY_BE_OUT_OF_REACH = ("win.", "result.draw")
LONGEST_GAME_SHOWN = 9

Game = Assignment[TicTacToeRules, Script]


def examiner_for(assignment: Game, job: Job[Script]) -> Examiner[TicTacToeRules, Any]:
    launcher = Launcher(job, assignment.rules)
    try:
        instructions = read_instructions(job.settings, assignment.rules)
    except UsageError as error:
        return UnplayableExaminer(assignment, launcher, error.message)
    found = calibrate(launcher, assignment.rules, instructions)
    if isinstance(found, Probe):
        return UnplayableExaminer(assignment, launcher, found)
    if found.convention.opening != instructions.opening or departure(found.convention):
        launcher.forget_hangs()
    return TicTacToeExaminer(assignment, launcher, found)


class TicTacToeExaminer(Examiner[TicTacToeRules, GamePlan]):
    shrink_budget, shrink_batch = 12, 1

    def __init__(self, assignment: Game, launcher: Launcher, calibration: Calibration) -> None:
        super().__init__(assignment, launcher.job)
        self.launcher, self.calibration, self.convention = launcher, calibration, calibration.convention
        self.runner = GameRunner(launcher, calibration, self.rules)
        self.games: list[PlayedGame] = []
        self._judge: ProgramJudge
        self._checks: list[MoveCheck] = []
        self._line_mistake: Mistake | None = None

    def cases(self) -> Sequence[GamePlan]:
        job, rules = self.job, self.rules
        # A deck that sets its own rulings shows another game than the one that this program plays.
        decks = [d for d in job.decks if all(getattr(rules, name) == each for name, each in d.rules.items())]
        if rules.computer_opponent:
            return [*computer_plans(rules, job.seed, job.thorough), *decks]
        scripts = two_player_scripts(rules, job.seed, job.thorough)
        return [*(map(transposed, scripts) if self.convention.orientation.swapped else scripts), *decks]

    def judge(self, cases: Sequence[GamePlan]) -> list[MoveCheck]:
        """The first call's games teach the program's wording, by which all later ones are read."""
        if self.games:
            return [check for plan in cases for check in self._judge.checks_of(self.runner.play(plan))]
        self._play_all(cases)
        self._judge = ProgramJudge(self.games, self.calibration, self.rules)
        example = Script(format=1, starter=self.games[0].starter, moves=("2 1", "2 2"))
        self._checks = [*self._judge.checks, *self._starter_checks(), *self._convention_checks(example)]
        return self._checks

    def _convention_checks(self, script: Script, game: PlayedGame | None = None) -> Iterator[MoveCheck]:
        """What calibration found, shown in the game of a script."""
        faults: dict[Fault, object] = {
            "other_convention": departure(self.convention),
            "first_move_ignored": self.convention.ignores_first_move,
        }
        for fault in filter(faults.get, faults):
            game = game or self.runner.play(script)
            yield MoveCheck.at("input.coordinates", game, min(1, len(game.steps) - 1), fault)
        if self.convention.asks_for_mark and not self.rules.computer_opponent:
            checks = self._judge.checks_of(self.runner.play(script, repeats_mark=True))
            yield from (check for check in checks if check.fault == "same_player")

    def _play_all(self, plans: Sequence[GamePlan]) -> None:
        self.games += self.runner.find_starters()
        waiting = deque(plans)
        explores = self.job.thorough and self.rules.computer_opponent and self.rules.board_size == 3
        reached: set[tuple[str, int]] = set()
        while waiting and not self.launcher.exhausted:
            self.games.append(self.runner.play(waiting.popleft()))
            if explores:
                waiting += alternatives(self.games[-1], reached, self.rules)
            self.job.progress(len(self.games), len(self.games) + len(waiting))

    def _starter_checks(self) -> Iterator[MoveCheck]:
        begun = {game.starter: game for game in self.games if any(step.landed for step in game.steps)}
        # A computer may always go second.
        varies = len(begun) > 1 or self.runner.exchanging_coin or self.rules.computer_opponent
        for game in begun.values():
            first = next(index for index, step in enumerate(game.steps) if step.landed)
            yield MoveCheck.at("turns.starter", game, first, None if varies else "same_starter")

    def attribute(self, evidence: list[Evidence]) -> Iterator[Evidence]:
        checks, self._line_mistake = charged_once(self._checks, self.rules, self.convention.orientation)
        yield from checks
        if departure(self.convention):  # no move was typed as the rule asks
            yield Blocked("input.coordinates")
        judged = {check.item for check in checks}
        for item in (item for item in self.items if item not in judged):
            if self.launcher.exhausted:
                yield Blocked(item, msg("The program hung in so many games that the rest were not played."))
            elif self._is_out_of_reach(item, checks):
                yield Passes(item, 0, conclusive=True)

    def _is_out_of_reach(self, item: str, checks: Sequence[MoveCheck]) -> bool:
        """What no play can bring about is not held against a program that plays whole games correctly."""
        if not (item.startswith(MAY_BE_OUT_OF_REACH) and any(c.right and c.observed for c in checks)):
            return False
        if self.rules.computer_opponent:
            return True
        derailed = any(
            check.fault not in (None, "same_starter", "other_convention", "first_move_ignored")
            and not check.item.startswith("screen.")
            for check in checks
        )
        full = [game for game in self.games if EMPTY not in game.steps[-1].after]
        # A program that calls a draw early may never ask for the last move.
        return item in ("result.draw", "win.last_move") and (
            not derailed or (self.rules.board_size > 3 and not full)
        )

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        others = other_mistakes(
            cast(Sequence[MoveCheck], wrong), self.convention, self._judge.text, self.rules
        )
        return [*filter(None, [self._line_mistake]), *others]

    def infer(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return inferred_mistakes(cast(Sequence[MoveCheck], wrong), self._judge.text, self.rules)

    def count_cases(self, planned: Sequence[GamePlan]) -> int:
        return len(self.games)

    def simpler(self, check: Check) -> Iterable[Script]:
        """Games with refusals are short already, a hang is costly, and a computer's moves must stay."""
        assert isinstance(check, MoveCheck)
        costly = is_runaway(check.step.outcome) or self.launcher.exhausted
        if check.refusals or check.item == "turns.alternate" or costly or self.rules.computer_opponent:
            return ()
        return shorter(check.script, self.rules)

    def explain(self, check: Check) -> Finding:
        assert isinstance(check, MoveCheck)
        return explain.finding(check, self.crash(check), self.convention, self.rules)

    def deck(self, check: Check) -> Script:
        return structs.replace(cast(MoveCheck, check).script, how_to_play=how_to_play(self.job.settings))

    def rerun(self, check: Check, program: Program) -> str:
        runner = GameRunner(
            Launcher(replace(self.job, program=program), self.rules), self.calibration, self.rules
        )
        runner.coins = self.runner.coins
        return last_output(runner.play(self.deck(check)).steps[-1].outcome)

    def run_again(self, checks: Sequence[Check]) -> Iterator[list[JudgedCall]]:
        """Each game up to the move that was judged."""
        for check in checks:
            self.runner.play(cast(MoveCheck, check).script)
            yield [JudgedCall(check, subject=Subject(used=(PRINTED,) * check.item.startswith("screen.")))]

    def exhibits(self) -> Iterable[Exhibit]:
        ended = (game.steps for game in self.games if game.steps[-1].result)
        if steps := next((steps for steps in ended if len(steps) <= LONGEST_GAME_SHOWN + 1), None):
            yield Listing(msg("One game, as your program showed it"), explain.conversation(steps))

    def replay(self, deck: Script) -> Replay:
        game = self.runner.play(deck)
        own = [*self._judge.checks_of(game), *self._convention_checks(deck, game)]
        games = {id(check.game) for check in own} | {id(game)}
        if deck.starter not in self.runner.coins and not self.rules.computer_opponent:
            own.append(MoveCheck.at("turns.starter", game, min(1, len(game.steps) - 1), "same_starter"))
        charged, _ = charged_once([*self._checks, *own], self.rules, self.convention.orientation)
        wrong = [check for check in charged if id(check.game) in games and check.fault]
        notes = [
            (check.index, explain.summary(check, self.crash(check), self.convention, self.rules))
            for check in wrong
        ]
        return Replay(explain.annotated(game, len(deck.moves), notes), wrong)

    def flags(self, verdicts: Mapping[str, Verdict]) -> Iterator[Flag]:
        yield from explain.reading_doubts(self._judge, verdicts)
        # Of two keys that are read in silence, the program may have kept one.
        blind = self.convention.keys and len(self.convention.names) > len(self.convention.move)
        doubted = (
            c.item for c in self._checks if c.fault == "derailed" or (blind and c.fault and c.refusals)
        )
        if departure(self.convention) and any(verdicts[item].outcome == "failed" for item in doubted):
            text = msg("After a refused entry, the grader may not have typed what this program expects.")
            yield Flag("review", "refusal_unread", text)
        if not self.launcher.ends_at_end_of_input():
            text = msg(
                "The program never ends once its input has ended (Ctrl-D). Check for that when a read fails."
            )
            yield Flag("warning", "end_of_input", text)
        language = self.job.language
        sources = self.job.sources.values() if language.name == "cpp" else ()
        code = "\n".join(language.syntax.code_only(source) for source in sources)
        if re.search(r"\brand\s*\(", code) and not re.search(r"\b(srand|randomize)\s*\(", code):
            text = msg("`srand` is never called, so outside the grader the same player starts every time.")
            yield Flag("warning", "never_seeded", text)
        if len(self.runner.coins) == 1 and re.search(r"mt19937|random_engine|minstd_rand", code):
            text = msg(
                "The starter may come from a generator seeded by the clock, which stands still in grading."
            )
            yield Flag("review", "starter_unread", text)


class UnplayableExaminer(Examiner[TicTacToeRules, Script]):
    """For a program whose board was never found, or for which a TA's settings make no sense.

    It gets a score only if it is sure to be at fault. The one case is then the probe that shows it.
    """

    def __init__(self, assignment: Game, launcher: Launcher, why: Probe | Message) -> None:
        super().__init__(assignment, launcher.job)
        self.launcher, self.why = launcher, why

    @property
    def probe(self) -> Probe:
        return cast(Probe, self.why)

    @property
    def screens(self) -> Listing:
        text = explain.probe_text(self.why) if isinstance(self.why, Probe) else ""
        return Listing(msg("Your screens, with what was typed"), text)

    def calibrate(self) -> Examination | None:
        if isinstance(self.why, Message):
            return self._undecided(self.why, ())
        if self._is_at_fault():
            return None
        cause = msg("The grader could not find out how to play this program, so a TA has to say how.")
        if how_to_play(self.job.settings):
            cause = msg("No board was found when the program was played as the TA's settings say.")
        if not self.probe.outcome:
            return self._undecided(cause, (self.screens,))
        check = self._failure()
        finding = with_crash(self.explain(check), self.crash(check))
        return self._undecided(joined([finding.summary, cause], " "), finding.exhibits)

    def _undecided(self, cause: Message, exhibits: tuple[Exhibit, ...]) -> Examination:
        verdicts = dict.fromkeys(self.items, Verdict("blocked", cause=cause))
        return Examination(self.launcher.runs, verdicts, (), exhibits, undecided=cause)

    def _is_at_fault(self) -> bool:
        """Whether it stopped before any guess about its input, or after a move that it understood."""
        probe = self.probe
        if not (probe.outcome and probe.typed) or how_to_play(self.job.settings):
            return probe.outcome is not None and (not probe.reads_input or bool(probe.typed))
        first, *later = (explain.marks_drawn(frame, self.rules) for frame in probe.frames)
        return self._announces_win() or max(later) > first

    def cases(self) -> Sequence[Script]:
        moves = tuple(map(self.rules.entry, self.probe.cells))[: len(self.probe.typed)]
        return [Script(format=1, moves=moves, how_to_play=how_to_play(self.job.settings))]

    def judge(self, cases: Sequence[Script]) -> Iterator[Evidence]:
        cause = msg("No game could be played far enough to show this.")
        yield from (Blocked(item, cause) for item in self.items)
        yield self._failure()

    def _failure(self) -> Check:
        item = "win.near_miss" if self._announces_win() else "screen.board"
        report = crash_report(self.probe.outcome)
        return Check(item, False, self.cases()[0], size=len(self.probe.typed), crash_report=report)

    def _announces_win(self) -> bool:
        news = set(self.probe.frames[-1].lines) - set(self.probe.frames[0].lines)
        said = any(re.search(self.rules.wording.win, line, re.I) for line in news)
        return said and not broke(self.probe.outcome)

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return [EMPTY_CELLS_WIN]

    def count_cases(self, planned: Sequence[Script]) -> int:
        return self.launcher.runs

    def explain(self, check: Check) -> Finding:
        if check.item == "win.near_miss":
            return Finding(msg("A win is announced, but nobody has a line."), (self.screens,))
        last = self.probe.typed[-1] if self.probe.typed else None
        return Finding(explain.breakdown(last, self.probe.outcome, self.crash(check)), (self.screens,))

    def rerun(self, check: Check, program: Program) -> str:
        launcher, probe = Launcher(replace(self.job, program=program), self.rules), self.probe
        vocabulary = read_instructions(self.job.settings, self.rules).vocabularies[0]
        again = run_probe(launcher, probe.convention, probe.cells, probe.coin, self.rules, vocabulary)
        return last_output(again.outcome)

    def flags(self, verdicts: Mapping[str, Verdict]) -> Iterator[Flag]:
        if self.probe.reads_input:
            text = msg("The program stopped within the first moves, so nothing else could be tried.")
            yield Flag("review", "screen_unread", text)

    def replay(self, deck: Script) -> Replay:
        label = msg("No board was found on your screen. These are a sample game and your first screens")
        diff = Diff(label, transcript(deck.moves, deck.starter, self.rules), self.screens.text)
        return Replay(diff, [self._failure()] if isinstance(self.why, Probe) and self._is_at_fault() else [])
