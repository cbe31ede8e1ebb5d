"""Grades one mutant and, if it keeps full marks, seeks a case that catches it."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from grader.engine.mutants.changes import Mutant
from grader.engine.work import Setup, grader_of
from grader.judging.assignment import Job
from grader.judging.case_search import Catch, Survivor
from grader.model.errors import GraderError


@dataclass(frozen=True)
class Trial:
    setup: Setup
    language: str
    sources: Mapping[str, str]  # the model's
    items: Collection[str]  # those that give points
    lost_by_model: Collection[str]  # of the others
    mutant: Mutant


@dataclass(frozen=True)
class TrialResult:
    outcome: Literal["caught", "unbuilt", "survived"]
    catch: Catch | None = None
    unscored: tuple[str, ...] = ()  # items that catch it, but give no points

    @property
    def is_gap(self) -> bool:
        """It survived, and is shown to be wrong. Another survivor may do just what the model does."""
        return bool(self.catch or self.unscored)


def run_trial(trial: Trial) -> TrialResult:
    """As in grading, full marks under any one reading of the open rulings are full marks."""
    grader, builds = grader_of(trial.setup), False
    for reading in grader.rubric.readings():
        assignment = grader.rubric.load_assignment(reading) if reading else grader.assignment
        with ExitStack() as programs:

            def built(sources: Mapping[str, str]) -> Job[Any] | None:
                return programs.enter_context(grader.built(assignment, trial.language, sources))[1]  # noqa: B023

            @cache
            def unchanged() -> Job[Any]:
                if (job := built(trial.sources)) is None:
                    raise GraderError("the model built once, and now does not")
                return job

            if (job := built(trial.mutant.applied(trial.sources))) is None:
                continue
            builds, lost = True, assignment.lost_items(job, trial.items)
            if lost & set(trial.items):
                continue
            if unscored := sorted(lost - set(trial.lost_by_model)):
                return TrialResult("survived", unscored=tuple(unscored))
            model = Path(grader.rubric.model or "")
            survivor = Survivor(job, trial.items, model, trial.sources, unchanged, trial.mutant.constants)
            return TrialResult("survived", assignment.catch(survivor))
    return TrialResult("caught" if builds else "unbuilt")
