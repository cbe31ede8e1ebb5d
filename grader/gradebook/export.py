"""The class's grades as one table."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.formats.spreadsheets import Cell, as_csv
from grader.gradebook.grade import Grade
from grader.gradebook.store import write_atomically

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


def write_grades_csv(grades: Sequence[Grade], path: Path) -> None:
    write_atomically(path, as_csv(grade_rows(grades)))


def grade_rows(grades: Sequence[Grade]) -> Iterator[Sequence[Cell]]:
    """The header, then a row a student. Each item has a column, under its id."""
    items = list(dict.fromkeys(item.id for grade in grades for item in grade.result.items))
    yield (*COLUMNS, *(f"item:{item}" if item in COLUMNS else item for item in items))
    for grade in grades:
        points = {item.id: item.points for item in grade.result.items}
        points.update((item, award.points) for item, award in grade.awards.items())
        yield (*_summary(grade), *map(points.get, items))


def _summary(grade: Grade) -> Sequence[Cell]:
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
        *([f"Final score set by {grade.total.by}: {grade.total.why}"] if grade.total else []),
        *(penalty.reason.say() for penalty in grade.penalties),
        *(flag.message.say() for flag in grade.flags if flag.kind == "review"),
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
        " ".join(notes),
    )
