"""The class's grades as one table, and what has changed in them since the last export."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

import msgspec

from grader.digests import fingerprint
from grader.formats.spreadsheets import Cell, as_csv
from grader.gradebook.grade import Grade
from grader.gradebook.store import read_json, write_atomically, write_json
from grader.gradebook.student_view import feedback
from grader.model.messages import Locale, Message, msg, verbatim

COLUMNS = (
    "student_id",
    "name",
    "status",
    "auto_score",
    "manual",
    "adjustment",
    "penalty",
    "score",
    "max_score",
    "submitted_at",
    "notes",
)


def write_grades_csv(grades: Sequence[Grade], path: Path, locale: Locale = "en") -> None:
    write_atomically(path, as_csv(grade_rows(grades, locale)))


def grade_rows(grades: Sequence[Grade], locale: Locale = "en") -> Iterator[Sequence[Cell]]:
    """The header, then a row a student. Each item has a column, under its id."""
    items = list(dict.fromkeys(item.id for grade in grades for item in grade.result.items))
    yield (*COLUMNS, *(f"item:{item}" if item in COLUMNS else item for item in items))
    for grade in grades:
        points = {item.id: item.points for item in grade.result.items}
        points.update((item, award.points) for item, award in grade.awards.items())
        yield (*_summary(grade, locale), *map(points.get, items))


def _summary(grade: Grade, locale: Locale) -> Sequence[Cell]:
    result = grade.result
    marks = [grade.awards.get(item.id) for item in result.items if item.outcome == "manual"]
    manual = sum(award.points for award in marks if award)
    overrides = [
        award.points - (item.points or 0)
        for item in result.items
        if item.outcome != "manual" and (award := grade.awards.get(item.id))
    ]
    adjustment = grade.total.points - (result.auto_score or 0) - manual if grade.total else sum(overrides)
    notes = [
        *(
            [msg("Final score set by {who}: {why}", who=grade.total.by, why=grade.total.why)]
            if grade.total
            else []
        ),
        *(penalty.reason for penalty in grade.penalties),
        *(flag.message for flag in grade.flags if flag.kind == "review"),
    ]
    return (
        result.student_id,
        grade.name,
        result.status,
        result.auto_score,
        manual if all(marks) else None,
        round(adjustment, 2),
        round(sum(penalty.points for penalty in grade.penalties), 2),
        grade.score,
        grade.max_score,
        grade.submitted_at.isoformat(" ", "seconds") if grade.submitted_at else "",
        " ".join(note.say(locale) for note in notes),
    )


class Snapshot(msgspec.Struct, frozen=True, array_like=True):
    """One student's grade, as far as is needed to tell that it changed."""

    score: float | None
    details: str  # a digest of the version graded, each item's points and whether it is hidden, and all notes

    @classmethod
    def of(cls, grade: Grade) -> "Snapshot":
        result = grade.result
        points = [(item.id, item.points, item.max_points, item.hidden) for item in result.items]
        awards = sorted((item, award.points) for item, award in grade.awards.items())
        # Without the reasons for penalties, which a later version of the tool may word otherwise.
        written = [line.say() for line in feedback(msgspec.structs.replace(grade, penalties=()))]
        penalties = [penalty.points for penalty in grade.penalties]
        details = [result.submission_sha256, result.status, points, awards, penalties, written]
        return cls(grade.score, fingerprint(details)[:16])


class _Export(msgspec.Struct, frozen=True):
    file: str
    at: datetime
    students: dict[str, Snapshot]


class _Exports(msgspec.Struct, frozen=True):
    format: Literal[1] = 1
    latest: dict[str, _Export] = {}  # by kind, since what went to Canvas is not what went to the students


def log_export(out: Path, kind: str, file: str, grades: Sequence[Grade]) -> list[Message]:
    """Returns who has changed since the last export of this kind, or of any if this is its first."""
    log = out / "exports.json"
    latest = read_json(log, _Exports).latest if log.exists() else {}
    last = latest.get(kind) or max(latest.values(), key=lambda export: export.at, default=None)
    now = {grade.result.student_id: Snapshot.of(grade) for grade in grades}
    write_json(log, _Exports(latest={**latest, kind: _Export(file, datetime.now(timezone.utc), now)}))
    return list(_changes(last, now)) if last else []


def _changes(last: _Export, now: dict[str, Snapshot]) -> Iterator[Message]:
    def shown(snapshot: Snapshot | None) -> str:
        return "-" if snapshot is None or snapshot.score is None else f"{snapshot.score:g}"

    before, since = last.students, {"file": last.file, "time": f"{last.at.astimezone():%Y-%m-%d %H:%M}"}
    changed = [name for name in sorted({*before, *now}) if before.get(name) != now.get(name)]
    if not changed:
        yield msg("No grade has changed since {file} was written, at {time}.", **since)
        return
    yield msg("Grades changed since {file} was written, at {time}: {count}", count=len(changed), **since)
    for name in changed:
        old, new = before.get(name), now.get(name)
        if old is None:
            yield msg("  {student}  {score}  new in the class", student=name, score=shown(new))
        elif new is None:
            yield msg("  {student}  {score}  no longer in the class", student=name, score=shown(old))
        elif old.score == new.score:
            yield msg(
                "  {student}  {score}  the same score, with other details", student=name, score=shown(new)
            )
        else:
            yield verbatim(f"  {name}  {shown(old)} -> {shown(new)}")
