"""Works out what a batch is to grade, from what it is told now and was told before. It writes nothing."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from grader.engine.course import check_course
from grader.engine.grading import Grader
from grader.engine.machine import class_grader
from grader.formats.yaml_files import did_you_mean
from grader.gradebook.store import Batch, Given, Store, restored, storable
from grader.intake.inbox import find_uploads
from grader.intake.roster import read_mapping, read_roster
from grader.intake.submission import Entry
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from grader.rubric.rubric import Rubric

Row = TypeVar("Row")


@dataclass(frozen=True, kw_only=True)
class Request:
    """The command line. What is None was not said, and stays as the output folder has it."""

    paths: tuple[Path, ...]
    default_rubric: str
    rubric: str | None = None
    roster: Path | None = None
    mapping: Path | None = None
    seed: str | None = None
    compiler: Path | None = None
    thorough: bool | None = None
    no_sandbox: bool = False
    students: tuple[str, ...] = ()  # to regrade alone


@dataclass(frozen=True)
class Plan:
    earlier: Batch | None
    grader: Grader
    given: Given
    entries: list[Entry]
    only: tuple[str, ...]


def earlier_batch(store: Store) -> Batch | None:
    return store.read_batch() if os.path.exists(store.batch_file) else None


def make_plan(request: Request, store: Store) -> Plan:
    earlier = earlier_batch(store)
    if earlier is None:
        _check_new_folder(request, store)
    given = _given(request, earlier.given if earlier else Given())
    rubric = _rubric(request, earlier, store)
    if given.seed:
        rubric = rubric.with_seed(given.seed)

    # Every inbox is read again, so that versions in different inboxes are weighed together.
    inboxes = [*request.paths, *filter(os.path.exists, map(Path, map(restored, given.inboxes)))]
    entries = find_uploads(
        inboxes,
        id_pattern=rubric.id_pattern,
        roster=given.roster,
        mapping=given.mapping if inboxes else {},
        late=rubric.late,
    )
    if not entries and earlier is None:
        raise UsageError(f"there is no submission in {', '.join(map(str, request.paths))}")
    known = {*(entry.student_id for entry in entries), *given.roster, *(earlier.students if earlier else ())}
    if stranger := next((each for each in request.students if each not in known), None):
        raise UsageError(
            f"there is no student {stranger}; {did_you_mean(stranger, sorted(known)[:5000])}"[:200]
        )

    compiler = request.compiler or (Path(earlier.compiler) if earlier and earlier.compiler else None)
    thorough = bool(earlier and earlier.thorough) if request.thorough is None else request.thorough
    grader = class_grader(rubric, compiler, request.no_sandbox, thorough, secrets=[store.root, *inboxes])
    check_course(grader)
    return Plan(earlier, grader, given, entries, request.students)


def _check_new_folder(request: Request, store: Store) -> None:
    if not request.paths:
        raise UsageError(f"name a folder of submissions; {store.root} holds no earlier batch to regrade")
    if store.root.resolve() in map(Path.resolve, request.paths):
        raise UsageError(f"{store.root} holds the submissions; name another folder with --out")
    for file in (store.index, store.grades_csv):
        if os.path.exists(file) and not store.uploads.exists():
            raise UsageError(
                f"{file} is not a batch's and would be overwritten; name another folder with --out"
            )


def _rubric(request: Request, earlier: Batch | None, store: Store) -> Rubric:
    if earlier is None:
        return load_rubric(request.rubric or request.default_rubric)
    before = earlier.rubric
    if request.rubric is None:
        return load_rubric(before.source) if before.is_built_in or os.path.exists(before.source) else before
    rubric = load_rubric(request.rubric)
    if (name := Path(before.assignment).name) != Path(rubric.assignment).name:
        raise UsageError(f"{store.root} holds another assignment, {name}; name another folder with --out")
    return rubric


def _given(request: Request, before: Given) -> Given:
    if request.seed is not None and not request.seed.strip():
        raise UsageError("--seed is empty; give it text that students can't guess")
    roster_file, roster = _table(read_roster, request.roster, before.roster_file, before.roster)
    mapping_file, mapping = _table(read_mapping, request.mapping, before.mapping_file, before.mapping)
    return Given(
        inboxes=tuple(
            dict.fromkeys([*before.inboxes, *(storable(os.path.abspath(path)) for path in request.paths)])
        ),
        seed=request.seed or before.seed,
        roster_file=roster_file,
        roster=roster,
        mapping_file=mapping_file,
        mapping=mapping,
    )


def _table(
    read: Callable[[Path], dict[str, Row]], named: Path | None, file: str | None, rows: dict[str, Row]
) -> tuple[str | None, dict[str, Row]]:
    if named:
        return storable(os.path.abspath(named)), read(named)
    return file, read(Path(restored(file))) if file and os.path.exists(restored(file)) else rows
