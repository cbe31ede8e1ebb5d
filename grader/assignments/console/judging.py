"""Sets a program's runs against the expected outputs, and explains the simplest case that fails."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from grader.assignments.console.comparing import difference, first_difference
from grader.assignments.console.rules import ConsoleCase, Matching, Output
from grader.assignments.console.running import CaseRunner, ProgramRun, crashed
from grader.judging.assignment import Job
from grader.languages.base import Crash
from grader.model.findings import Diff, Exhibit, Finding, Listing, Verdict
from grader.model.messages import Message, msg

MOST_SHOWN = 6000  # characters of any one text
LONGEST_REPLAY = 20_000
_BLANK_SIGNS = str.maketrans(" \t", "·→")


@dataclass(frozen=True)
class Judge:
    """The trials that it is given state their `output`."""

    job: Job[ConsoleCase]
    how: Matching

    @property
    def runner(self) -> CaseRunner:
        return CaseRunner(self.job.language, self.job.sources, self.job.program, self.job.limits)

    def verdict(self, trials: Sequence[ConsoleCase]) -> Verdict:
        findings: tuple[Finding, ...] = ()
        checked = wrong = 0
        for trial in sorted(trials, key=lambda trial: len(_given(trial))):
            run = self.runner.run(trial)
            checked += 1
            if summary := run.fault or mismatch(trial, run.output, self.how):
                findings = findings or (self._finding(trial, run, summary),)
                wrong += 1
                # The item is lost, and a runaway or a silent program would only be so again.
                if run.met_a_limit or not any(run.output):
                    break
        return Verdict("failed" if wrong else "passed", findings, checked=checked, wrong=wrong)

    def replay(self, trial: ConsoleCase) -> Diff:
        run = self.runner.run(trial)
        summary = run.fault or mismatch(trial, run.output, self.how)
        label = msg("This case fails. {why}", why=summary) if summary else msg("This case passes.")
        return self._diff(label, trial, run)

    def _finding(self, trial: ConsoleCase, run: ProgramRun, summary: Message) -> Finding:
        crash = self._located(trial, run)
        exhibits = [*_inputs(trial), self._diff(_output_label(trial), trial, run)]
        if crash:
            exhibits.append(Listing(msg("Where it crashed"), crash.report))
        elif run.errors.strip() and trial.dialogue is None:
            exhibits.append(Listing(msg("Standard error"), _excerpt(run.errors)))
        replay = trial.on_one_line()
        return Finding(
            crashed(crash.cause) if crash else summary,
            tuple(exhibits),
            place=crash.place if crash else None,
            replay=replay if len(replay) <= LONGEST_REPLAY else None,
        )

    def _located(self, trial: ConsoleCase, run: ProgramRun) -> Crash | None:
        """A compiled program says where it crashed only when it is built for that."""
        if run.met_a_limit or not run.fault or (run.crash and run.crash.place):
            return run.crash
        program = self.job.debug_build()
        return (program and replace(self.runner, program=program).run(trial).crash) or run.crash

    def _diff(self, label: Message, trial: ConsoleCase, run: ProgramRun) -> Diff:
        texts = [screen(trial, output) for output in (trial.output or "", run.output)]
        same = first_difference(*texts)
        texts = [_excerpt(text, same) for text in texts]
        if self.how.mode == "exact":
            texts = [re.sub(r"(?m)[ \t]+$", lambda end: end[0].translate(_BLANK_SIGNS), t) for t in texts]
        return Diff(label, *texts)


def mismatch(trial: ConsoleCase, observed: Output, how: Matching) -> Message | None:
    """A dialogue is compared turn by turn, so that an answer has to come before the next line is typed."""
    expected = trial.output or ""
    if isinstance(expected, str) or isinstance(observed, str):
        return difference("".join(expected), "".join(observed), how)
    for turn, (wanted, found) in enumerate(zip_longest(expected, observed)):
        typed = (trial.dialogue or ())[turn - 1] if turn else ""
        if found is None:
            return msg("The program ended before it read “{typed}”.", typed=typed)
        if not (why := difference(wanted, found, how)):
            continue
        if turn:
            return msg("After “{typed}” is typed: {why}", typed=typed, why=why)
        return msg("Before anything is typed: {why}", why=why)
    return None


def screen(trial: ConsoleCase, output: Output) -> str:
    """The output as a person would see it, with each typed line in its place."""
    if isinstance(output, str):
        return output
    typed = ["", *(f"«{line}»\n" for line in trial.dialogue or ())]
    return "".join(line + shown for line, shown in zip(typed, output, strict=False))


def _output_label(trial: ConsoleCase) -> Message:
    return msg("What it printed") if trial.dialogue is None else msg("The dialogue, with typed lines in « »")


def _given(trial: ConsoleCase) -> str:
    return trial.input or "\n".join(trial.dialogue or ())


def _inputs(trial: ConsoleCase) -> Iterator[Exhibit]:
    if trial.about:
        yield Listing(msg("What this case tries"), trial.about)
    if trial.arguments:
        yield Listing(msg("Command-line arguments"), _excerpt(shlex.join(trial.arguments)))
    if trial.rand:
        yield Listing(msg("Random numbers (2/6 is outcome 2 of 0 to 5)"), _excerpt(trial.rand))
    if trial.input:
        yield Listing(msg("Standard input"), _excerpt(trial.input))


def _excerpt(text: str, around: int = 0) -> str:
    start = max(0, around - MOST_SHOWN // 2) if around > MOST_SHOWN - 500 else 0
    end = start + MOST_SHOWN
    return "[…]" * bool(start) + text[start:end] + "[…]\n" * (end < len(text))
