"""Tries the mutants of a rubric's model, and says which of them keep full marks."""

import dataclasses
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from grader.digests import files_under
from grader.engine.course import scored_items
from grader.engine.grading import Grader, Progress
from grader.engine.mutants.changes import MARKER, Mutant, mutants_of, sampled
from grader.engine.mutants.trial import Trial, TrialResult, run_trial
from grader.engine.work import Setup
from grader.engine.workers import Lost, Workers
from grader.intake.upload import upload_at
from grader.languages.registry import LANGUAGES
from grader.model.errors import GraderError, UsageError
from grader.model.messages import Message, joined, msg, nmsg, verbatim
from grader.rubric.rubric import Rubric, plain
from grader.sandbox.base import Command, Outcome, SandboxWrapper, Terminal

# Many mutants never end. One is stopped at this many times the model's longest run, in whole seconds.
SLOWER = 5
INDENT = "\n    "


class Proof:
    def __init__(self, grader: Grader, most: int) -> None:
        self.grader = grader = _under(grader, _with_model(grader.rubric))
        self.model = Path(grader.rubric.model or "")
        submission = grader.open(upload_at(self.model), self_check=True)
        if submission.status or submission.language is None:
            raise UsageError(msg("The model can't be graded: {cause}", cause=submission.cause or ""))
        self.language, self.sources = submission.language, submission.sources
        grammar, starter = LANGUAGES[self.language].syntax.grammar, grader.assignment.starter(self.language)
        self.all = mutants_of(self.sources, starter, grammar) if grammar else []
        self.tried = sampled(self.all, most)
        self.results: dict[Mutant, TrialResult] = {}

    def run(self, workers: Workers, progress: Progress) -> None:
        progress(0, len(self.tried))
        rubric, items = self.grader.rubric, scored_items(self.grader.rubric)
        lost, seconds = self._model_run(items)
        limit = min(rubric.limits.cpu_seconds, max(1, math.ceil(SLOWER * seconds)))
        setup = Setup.of(
            _under(self.grader, replace(rubric, limits=replace(rubric.limits, cpu_seconds=limit)))
        )
        trials = (Trial(setup, self.language, self.sources, items, lost, each) for each in self.tried)
        for trial, result in workers.map(run_trial, trials):
            if isinstance(result, Lost):
                raise GraderError(f"each worker that took {self._place(trial.mutant)} died")
            self.results[trial.mutant] = result
            progress(len(self.results), len(self.tried))

    @property
    def gaps(self) -> int:
        return sum(result.is_gap for result in self.results.values())

    def report(self) -> Iterator[Message]:
        """Paragraphs. The survivors that can be caught come last, just above the sums."""
        survivors = [each for each in self.tried if self.results[each].outcome == "survived"]
        if doubtful := [each for each in survivors if not self.results[each].is_gap]:
            title = msg(
                "These keep full marks, and no case was found that catches them. "
                "They may change nothing that counts."
            )
            yield joined([title, *(self._shown(each, verbatim(self._place(each))) for each in doubtful)])
        for mutant in (each for each in survivors if self.results[each].is_gap):
            title = msg("{place} keeps full marks with this change:", place=self._place(mutant))
            yield joined([self._shown(mutant, title), *_advice(self.results[mutant])], INDENT)
        yield joined(self._sums(len(survivors)))

    def _shown(self, mutant: Mutant, title: Message) -> Message:
        return joined([title, *map(verbatim, mutant.diff(self.sources))], INDENT)

    def _sums(self, survivors: int) -> Iterator[Message]:
        outcomes = Counter(result.outcome for result in self.results.values())
        if not self.all:
            yield msg("The model has no operator, number or statement to change, beyond the starter's.")
            return
        yield msg(
            "Mutants: {total}. Losing points: {caught}. Not building: {unbuilt}. "
            "Keeping full marks: {survived}.",
            total=len(self.tried),
            caught=outcomes["caught"],
            unbuilt=outcomes["unbuilt"],
            survived=survivors,
        )
        if len(self.tried) < len(self.all):
            yield msg("These are a sample. `--most {total}` tries them all.", total=len(self.all))
        if self.gaps:
            yield nmsg(
                "{count} is shown to be wrong, so a student with that mistake would lose nothing.",
                "{count} are shown to be wrong, so a student with such a mistake would lose nothing.",
                count=self.gaps,
            )
        if survivors:
            yield msg(
                "To spare a line whose changes don't matter, end it with the comment `{marker}`.",
                marker=MARKER,
            )

    def _model_run(self, items: list[str]) -> tuple[set[str], float]:
        """The items without points that the model loses, and the CPU time of its longest run."""
        grader, stopwatch, lost = self.grader, _Stopwatch(inner=self.grader.sandbox), set()
        for reading in grader.rubric.readings():
            assignment = grader.rubric.load_assignment(reading)
            with grader.built(assignment, self.language, self.sources) as (build, job):
                if job is None:
                    cause = build.log.first_error()
                    continue
                lost = assignment.lost_items(
                    dataclasses.replace(job, language=job.language.running_in(stopwatch)), items
                )
                if not lost & set(items):
                    return lost, max(stopwatch.seconds, default=0)
                cause = ", ".join(sorted(lost))
        raise UsageError(msg("the model must get full marks before it is changed: {cause}", cause=cause))

    def _place(self, mutant: Mutant) -> str:
        """Intake may have given the model's file the name that students give theirs."""
        return f"{os.path.relpath(_file_called(mutant.file, self.model, self.sources))}:{mutant.edit.line}"


def _advice(result: TrialResult) -> list[Message]:
    if (catch := result.catch) is None:
        return [msg("Only items that give no points catch it: {items}.", items=", ".join(result.unscored))]
    guess = [msg("It varies a stated case, so see that the task allows it.")] if catch.is_guess else []
    found = msg("A new case catches it: {why}", why=catch.why)
    return [found, joined([*guess, catch.advice], " "), verbatim(f"  {catch.line}")]


def _file_called(name: str, model: Path, sources: Mapping[str, str]) -> Path:
    files = files_under(model)
    alike = [file for file in files if file.suffix == Path(name).suffix and file.name not in sources]
    return next(
        (file for file in files if file.name == Path(name).name),
        alike[0] if len(alike) == 1 else model / name,
    )


def _with_model(rubric: Rubric) -> Rubric:
    """Homework's model may be in a language that students don't use. It is then let in."""
    if rubric.model:
        return rubric
    if (rules := rubric.load_assignment().rules_taking_model()) is None:
        raise UsageError(msg("--mutants changes a solution; name one under `model` in the rubric"))
    rubric = replace(rubric, rules=plain(rules))
    languages = tuple((assignment := rubric.load_assignment()).files())
    return replace(rubric, languages=languages, model=str(assignment.model_in(languages)))


def _under(grader: Grader, rubric: Rubric) -> Grader:
    return Grader(rubric, grader.sandbox.inner, grader.compiler)


@dataclass(frozen=True, kw_only=True)
class _Stopwatch(SandboxWrapper):
    """Notes the CPU time of each run that is no build."""

    seconds: list[float] = field(default_factory=list, compare=False)

    def run(self, command: Command, stdin: bytes = b"") -> Outcome:
        outcome = self.inner.run(command, stdin)
        if not command.is_build:
            self.seconds.append(outcome.cpu_seconds)
        return outcome

    @contextmanager
    def spawn(self, command: Command, *, echo: bool = True) -> Iterator[Terminal]:
        with self.inner.spawn(command, echo=echo) as terminal:
            yield terminal
            self.seconds.append(terminal.stop().cpu_seconds)
