"""Runs cases through a language's evaluator, and starts it again after each case that ends it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import structs

from grader.assignments.functions.generating import PlannedCase
from grader.assignments.functions.rules import USUAL_SECONDS, FunctionRules
from grader.assignments.functions.wire import MARK, Answer, answer_in, request
from grader.assignments.homework.model import read_program
from grader.languages.base import Language, Program
from grader.sandbox.base import Limits, Outcome
from grader.sandbox.scratch import scratch_folder

SPARE = 0.1  # of a case's time: what the cases before it in one launch may use, for it to have had its due
SLOW_START_SECONDS = 1.0  # for the JVM and Node.js
SLOWDOWN_WITH_SANITIZERS = 4
MOST_PRINTED = 100_000


@dataclass
class CaseRun:
    """It ends early at a step that ends the case."""

    answers: list[Answer] = field(default_factory=list)
    began: float = 0.0  # CPU seconds into the launch
    after: str = ""  # what was printed after the last answer, such as a sanitizer's report
    is_over: bool = False

    @property
    def met_a_limit(self) -> bool:
        return bool(self.answers) and self.answers[-1].kind == "limit"


def seconds_for(rules: FunctionRules, item: str, limits: Limits) -> float:
    return min(rules.terms(item).seconds or USUAL_SECONDS, limits.cpu_seconds)


@dataclass(frozen=True)
class CallRunner:
    rules: FunctionRules
    language: Language
    program: Program
    files: Sequence[str]  # to load, in order
    limits: Limits
    hidden: Collection[str] = ()  # items
    is_sanitized: bool = False
    env: Mapping[str, str] = field(default_factory=dict)

    def run(self, cases: Sequence[PlannedCase]) -> dict[int, CaseRun]:
        """By index. Once a case meets a limit, the rest of its situation are lost too, and are left out."""
        runs: dict[int, CaseRun] = {}
        # Hidden items get launches of their own, or a program could return their inputs from another case.
        together = defaultdict(list)
        for index, case in enumerate(cases):
            together[case.deck.item in self.hidden, self.rules.terms(case.deck.item).seconds].append(index)
        situations = [(case.deck.item, case.situation) for case in cases]
        for waiting in together.values():
            while waiting:
                done = dict(zip(waiting, self._launch([cases[index] for index in waiting]), strict=False))
                runs |= done
                lost = {situations[index] for index, run in done.items() if run.met_a_limit}
                waiting = [index for index in waiting[len(done) :] if situations[index] not in lost]
        return runs

    def _launch(self, cases: Sequence[PlannedCase]) -> list[CaseRun]:
        """The runs of the first cases; at least one."""
        seconds = seconds_for(self.rules, cases[0].deck.item, self.limits)
        outcome = self._outcome(cases, seconds)
        loading, runs = self._read(outcome)
        if not runs:
            answer = loading.answers[-1] if loading.answers else _ending(outcome, loading.after)
            return [CaseRun([answer._replace(loading=True)])] * len(cases)
        runs = runs[: len(cases)]
        last = runs[-1]
        had_its_due = outcome.ending in ("exit", "signal") or (
            outcome.ending == "cpu" and last.began - runs[0].began <= SPARE * seconds
        )
        if not last.is_over and len(runs) > 1 and not had_its_due:
            runs.pop()  # it shared the limit with those before it
        for run, case in zip(runs, cases, strict=False):
            del run.answers[len(case.deck.steps) :]
            goes_on = not run.answers or run.answers[-1].kind in ("value", "raised")
            if goes_on and len(run.answers) < len(case.deck.steps):
                run.answers.append(_ending(outcome, run.after))
        return runs

    def _outcome(self, cases: Sequence[PlannedCase], seconds: float) -> Outcome:
        seconds *= (1 + SPARE) * (SLOWDOWN_WITH_SANITIZERS if self.is_sanitized else 1)
        seconds += SLOW_START_SECONDS * self.program.reserves_address_space
        limits = structs.replace(self.limits, cpu_seconds=seconds)
        setup = read_program(self.rules.setup, self.language.name) if self.rules.setup else ()
        paths = [[str(self.program.folder / name) for name in names] for names in (setup, self.files)]
        command = self.program.command(limits, *paths[0], "--", *paths[1], **self.env)
        sent = "".join(request(case.deck.steps, self.language.name == "python") for case in cases)
        with scratch_folder() as folder:
            command = replace(command, folder=folder, readable=(*command.readable, command.folder))
            return self.language.sandbox.run(command, sent.encode())

    def _read(self, outcome: Outcome) -> tuple[CaseRun, list[CaseRun]]:
        """What came before the first case, and the cases."""
        before, *records = outcome.stdout.decode(errors="backslashreplace").split(MARK)
        runs = [CaseRun(after=self._shown(before))]
        for record in records:
            (line, is_whole, printed), run = record.partition("\n"), runs[-1]
            if not (line and is_whole):
                continue
            may_begin = run.is_over or len(runs) == 1
            if may_begin and (began := re.fullmatch(r"\.(\d{1,9}(?:\.\d+)?)", line)):
                runs.append(run := CaseRun(began=float(began[1])))
            elif ended := re.fullmatch(r"#(exit|signal) (\d{1,3})", line):
                kind: Literal["exit", "signal"] = "exit" if ended[1] == "exit" else "signal"
                run.answers.append(Answer(kind, int(ended[2]), run.after, run.after))
            elif line == "$":
                run.is_over = True
            elif line[0] in "=!?":
                answer = answer_in(line, run.after)
                run.answers.append(answer._replace(report=self._shown(answer.report)))
                run.after = ""
            run.after += self._shown(printed)
        runs[-1].after += self._shown(outcome.stderr.decode(errors="backslashreplace"))
        return runs[0], runs[1:]

    def _shown(self, text: str) -> str:
        """Without the folders and addresses that differ from run to run."""
        if len(text) > MOST_PRINTED:
            text = f"{text[: MOST_PRINTED // 2]}\n{text[-MOST_PRINTED // 2 :]}"
        return (
            re.sub(r" at 0x[0-9a-f]{6,}>", ">", text.replace(f"{self.program.folder}/", "")) if text else ""
        )


def _ending(outcome: Outcome, printed: str) -> Answer:
    if outcome.ending == "exit" or outcome.ending == "signal":
        return Answer(outcome.ending, outcome.code, printed, printed)
    return Answer("limit", outcome.ending, printed=printed)
