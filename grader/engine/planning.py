"""Works out what a batch is to grade, from what it is told now and was told before. It writes nothing."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from grader.digests import fingerprint
from grader.engine.course import check_course
from grader.engine.grading import Grader
from grader.engine.ingest import Ingest
from grader.engine.machine import class_grader
from grader.engine.work import built_with, course_key
from grader.formats.file_names import listed
from grader.gradebook.batch import Batch, BatchOptions, restored, storable
from grader.gradebook.store import Store
from grader.intake.inbox import read_inboxes
from grader.intake.roster import MappingRow, RosterRow, read_mapping, read_roster
from grader.model.errors import ExplainedError, UsageError, did_you_mean
from grader.model.messages import Message, joined, msg
from grader.rubric.bundle import pack
from grader.rubric.discovery import is_path
from grader.rubric.loading import load_rubric
from grader.rubric.rubric import Rubric, plain

Row = TypeVar("Row")


@dataclass(frozen=True, kw_only=True)
class Request:
    """The command line. What is None was not said, and stays as the output folder has it."""

    paths: tuple[Path, ...] = ()
    default_rubric: str = ""
    rubric: str | None = None
    roster: Path | None = None
    mapping: Path | None = None
    seed: str | None = None
    compiler: Path | None = None
    thorough: bool | None = None
    no_sandbox: bool = False
    withdraw: tuple[str, ...] = ()
    restore: tuple[str, ...] = ()
    students: tuple[str, ...] = ()  # to regrade alone
    as_stored: bool = False  # read no rubric, table or inbox again


@dataclass(frozen=True)
class Inputs:
    """The rubric, tables and inboxes as they are now."""

    batch: Batch  # its `students` are still to be worked out
    ingest: Ingest | None = None
    notices: list[Message] = field(default_factory=list)  # of files that are gone or do not count
    remarks: list[Message] = field(default_factory=list)  # of what was read and not used


@dataclass(frozen=True)
class Plan:
    request: Request
    earlier: Batch | None
    inputs: Inputs
    grader: Grader
    batch: Batch


def earlier_batch(store: Store) -> Batch | None:
    return store.read_batch() if os.path.exists(store.batch_file) else None


def make_plan(request: Request, store: Store) -> Plan:
    earlier = earlier_batch(store)
    if earlier is None:
        _check_new_folder(request, store)
    inputs = _stored_inputs(store) if request.as_stored else _read_inputs(request, earlier, store)
    batch = inputs.batch
    known = {*batch.received, *batch.options.roster}
    if stranger := next((each for each in request.students if each not in known), None):
        hint = did_you_mean(stranger, sorted(known)[:5000])
        raise UsageError(msg("there is no student {student}; {hint}", student=stranger, hint=hint))

    compiler = request.compiler or (Path(earlier.compiler) if earlier and earlier.compiler else None)
    thorough = bool(earlier and earlier.thorough) if request.thorough is None else request.thorough
    secrets = [store.root, *filter(os.path.exists, batch.options.inbox_paths())]
    grader = class_grader(batch.rubric, compiler, request.no_sandbox, thorough, secrets)
    check_course(grader)
    if not request.as_stored:
        batch = replace(batch, compiler=grader.compiler and str(grader.compiler), thorough=thorough)
        key = fingerprint([course_key(grader), batch.rubric, batch.compiler])
        batch = replace(batch, course_key=key, files_key=_files_key(batch.rubric))
    return Plan(request, earlier, inputs, grader, batch)


@dataclass(frozen=True)
class Changes:
    """How the course's files differ now from what the last batch read."""

    notices: list[Message]  # of files that are gone or do not count
    edits: list[Message]  # what another run of `grade batch` would take in

    def __iter__(self) -> Iterator[Message]:
        return iter((*self.notices, *self.edits))


def changes_since(batch: Batch, store: Store) -> Changes:
    try:
        now = _read_inputs(Request(), batch, store)
        same_rubric = _ruled(now.batch.rubric) == _ruled(batch.rubric) and not _files_changed(batch)
    except ExplainedError as error:
        return Changes(
            [], [msg("Can't tell whether the grades are up to date: {cause}", cause=error.message)]
        )
    edits = []
    if not same_rubric:
        edits.append(
            msg("The rubric or a file that it names has changed since the last batch; run `grade batch`.")
        )
    before, after = _by_student(batch), _by_student(now.batch)
    if changed := sorted(name for name in {*before, *after} if before.get(name) != after.get(name)):
        edits.append(
            msg(
                "Uploads or rows have changed since the last batch ({count}): {students}. Run `grade batch`.",
                count=len(changed),
                students=listed(changed),
            )
        )
    return Changes(now.notices, edits)


def _by_student(batch: Batch) -> dict[str, object]:
    def uploads(name: str) -> object:
        handins = batch.received.get(name, ())
        return {(each.sha256, each.name, each.submitted_at) for each in handins if not each.set_aside}

    roster = batch.options.roster
    return {name: (roster.get(name), uploads(name)) for name in {*roster, *batch.received}}


def _ruled(rubric: Rubric) -> Rubric:
    """With every ruling stated, those that came after it was stored too."""
    return replace(rubric, rules=plain(rubric.load_assignment().rules))


def _files_key(rubric: Rubric) -> str:
    """It stays the same when the course is moved, or the tool upgraded."""
    return fingerprint([list(pack(rubric).files.values()), is_path(rubric.assignment) and built_with(rubric)])


def _files_changed(batch: Batch) -> bool:
    return bool(batch.files_key) and batch.files_key != _files_key(batch.rubric)


def _stored_inputs(store: Store) -> Inputs:
    batch = store.read_batch()
    if _files_changed(batch):
        raise UsageError(
            msg(
                "a file that the rubric names has changed; run `grade batch`, so that it applies to everybody"
            )
        )
    return Inputs(batch)


def _check_new_folder(request: Request, store: Store) -> None:
    folder = str(store.root)
    if not request.paths:
        raise UsageError(
            msg("name a folder of submissions; {folder} holds no earlier batch to regrade", folder=folder)
        )
    if store.root.resolve() in map(Path.resolve, request.paths):
        raise UsageError(msg("{folder} holds the submissions; name another folder with --out", folder=folder))
    for file in (store.index, store.grades_csv):
        if os.path.exists(file) and not store.uploads.exists():
            raise UsageError(
                msg(
                    "{file} is not a batch's and would be overwritten; name another folder with --out",
                    file=str(file),
                )
            )


def _read_inputs(request: Request, earlier: Batch | None, store: Store) -> Inputs:
    rubric = _rubric(request, earlier, store)
    before = earlier.options if earlier else BatchOptions()
    remarks: list[Message] = []
    options = _options(request, before, rubric, remarks)
    if options.seed:
        rubric = rubric.with_seed(options.seed)

    # Every inbox is read again, so that an edited table applies to all that they hold.
    inbox = read_inboxes(
        dict.fromkeys([*request.paths, *filter(os.path.exists, options.inbox_paths())]),
        id_pattern=rubric.id_pattern,
        roster=options.roster,
        mapping=options.mapping,
        encodings=rubric.encodings,
    )
    ingest = Ingest(inbox, earlier.received if earlier else {}, options.mapping, store)
    if not (ingest.entries or inbox.notices) and earlier is None:
        nothing = msg("there is no submission in {paths}", paths=", ".join(map(str, request.paths)))
        raise UsageError(joined([nothing, *inbox.remarks], ". "))
    remarks += inbox.remarks
    remarks += _unused_rows(ingest.unused_rows, before)
    for names, withdrawn in ((request.withdraw, True), (request.restore, False)):
        for name in names:
            if (
                not ingest.set_aside(name, withdrawn)
                and storable(os.path.abspath(name)) not in before.inboxes
            ):
                raise UsageError(msg("no upload or inbox that was taken in is called {name}", name=name))
    options = replace(options, inboxes=tuple(map(storable, _inboxes_to_keep(options, request, ingest))))

    roster = {name: row.name for name, row in options.roster.items()}
    notices = {each.key: each for each in (*(earlier.notices if earlier else ()), *inbox.notices)}
    batch = Batch(
        rubric=rubric,
        roster=roster or None,
        received=ingest.received(),
        notices=tuple(notices.values()),
        options=options,
    )
    return Inputs(batch, ingest, [*_gone(batch), *ingest.notices()], remarks)


def _rubric(request: Request, earlier: Batch | None, store: Store) -> Rubric:
    if earlier is None:
        return load_rubric(request.rubric or request.default_rubric)
    before = earlier.rubric
    if request.rubric is None:
        return load_rubric(before.source) if before.is_built_in or os.path.exists(before.source) else before
    rubric = load_rubric(request.rubric)
    if (name := Path(before.assignment).name) != Path(rubric.assignment).name:
        raise UsageError(
            msg(
                "{folder} holds another assignment, {name}; name another folder with --out",
                folder=str(store.root),
                name=name,
            )
        )
    return rubric


def _options(request: Request, before: BatchOptions, rubric: Rubric, remarks: list[Message]) -> BatchOptions:
    if request.seed is not None and not request.seed.strip():
        raise UsageError(msg("--seed is empty; give it text that students can't guess"))

    def students(file: Path) -> dict[str, RosterRow]:
        roster = read_roster(file, rubric.encodings)
        if roster.unread_columns:
            remarks.append(
                msg(
                    "These columns of the roster were not read: {columns}",
                    columns=listed(roster.unread_columns),
                )
            )
        return dict(roster)

    roster_file, roster = _table(students, request.roster, before.roster_file, before.roster)
    mapping_file, mapping = _table(
        lambda file: read_mapping(file, rubric.encodings),
        request.mapping,
        before.mapping_file,
        before.mapping,
    )
    named = (storable(os.path.abspath(path)) for path in request.paths)
    return BatchOptions(
        inboxes=tuple(dict.fromkeys([*before.inboxes, *named])),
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


def _unused_rows(rows: dict[str, MappingRow], before: BatchOptions) -> Iterator[Message]:
    """A new one is most likely mistyped. An old one named a file once, and must not block a rerun."""
    for file, row in rows.items():
        note = msg(
            "{row}: no inbox holds `{file}`; correct the name or delete the row", row=row.source, file=file
        )
        if file not in before.mapping:
            raise UsageError(note)
        yield note


def _inboxes_to_keep(options: BatchOptions, request: Request, ingest: Ingest) -> Iterator[Path]:
    """Not one that is withdrawn, nor one that is gone and of which nothing is missed."""
    withdrawn = set(map(os.path.realpath, request.withdraw))
    missed = {folder for handin in ingest.absent() for folder in (handin.location, *handin.location.parents)}
    for inbox in options.inbox_paths():
        if os.path.realpath(inbox) not in withdrawn and (os.path.exists(inbox) or inbox.resolve() in missed):
            yield inbox


def _gone(batch: Batch) -> Iterator[Message]:
    options, rubric = batch.options, batch.rubric
    remembered: Sequence[tuple[str | None, str]] = (
        (None if rubric.is_built_in else storable(rubric.source), "--rubric"),
        (options.roster_file, "--roster"),
        (options.mapping_file, "--mapping"),
        *((inbox, "grade batch PATH") for inbox in options.inboxes),
    )
    for path, option in remembered:
        if path and not os.path.exists(restored(path)):
            yield msg(
                "{path} is gone, so what it last held is used. If it has moved, name it with `{option}`.",
                path=restored(path),
                option=option,
            )
