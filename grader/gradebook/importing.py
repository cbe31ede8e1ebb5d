"""Imports marks from another TA's file, or from a CSV or xlsx sheet."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.formats.file_names import listed
from grader.formats.tables import ID_HEADINGS, Columns, Sheet, SheetRow, heading_key, read_table
from grader.gradebook.export import COLUMNS
from grader.gradebook.final_grade import load_grades
from grader.gradebook.grade import Grade
from grader.gradebook.ledger import FOLDER, read_ledgers, read_marks, record
from grader.gradebook.marks import (
    TOTAL,
    Decision,
    Mark,
    Marks,
    Points,
    Refusal,
    Remark,
    differ,
    maxima,
    new_mark,
    points_for,
    require_reason,
)
from grader.model.errors import UsageError
from grader.model.messages import Message, joined, msg
from grader.model.result import Result


def import_marks(
    out: Path, paths: Sequence[Path], by: str, settle: bool = False
) -> tuple[list[Mark], list[Message]]:
    """The marks that were new, and warnings. Nothing is stored until every file has been read.

    With `settle`, a sheet's cell replaces all the marks that are in conflict over it.
    """
    grades, stored = load_grades(out), read_marks(out).history
    marks, warnings = list[Mark](), list[Message]()
    for path in paths:
        if not path.exists():
            raise UsageError(msg("{path}: there is no such file or folder", path=str(path)))
        if path.is_dir() or path.suffix.lower() == ".jsonl":
            if not (found := list(read_ledgers(path / FOLDER if (path / FOLDER).is_dir() else path))):
                raise UsageError(
                    msg(
                        "{file} holds no marks; name a TA's .jsonl file or output folder, or a sheet",
                        file=str(path),
                    )
                )
            marks += found
        else:
            sheet = MarkSheet(path, grades)
            existing = Marks([*stored, *marks])
            marks += (new := sheet.marks(existing, by, settle))
            warnings += _replaced(new, existing)
            if unused := sheet.unused_columns():
                warnings.append(
                    msg(
                        "{file}: these columns name no item, and were not read: {columns}.",
                        file=str(path),
                        columns=listed(unused),
                    )
                )
    if strangers := {mark.student_id for mark in marks} - {grade.result.student_id for grade in grades}:
        students = listed(sorted(strangers))
        warnings.append(
            msg("Kept for when their work is graded in this folder: {students}.", students=students)
        )
    return record(out, marks), warnings


def _replaced(new: list[Mark], existing: Marks) -> Iterator[Message]:
    """A sheet can't say which marks its author saw, so each that it replaces is told."""
    for mark in new:
        for old in existing.of(mark.student_id).get(mark.subject, []):
            if old.id in mark.replaces:
                yield msg(
                    "{student}, {subject}: {new} replaces {old} by {who}.",
                    student=mark.student_id,
                    subject=mark.subject.removeprefix("item:"),
                    new=_in_brief(mark),
                    old=_in_brief(old),
                    who=old.author,
                )


def _in_brief(mark: Mark) -> str:
    if isinstance(mark.decision, Points):
        return f"{mark.decision.points:g}" + (f" (“{mark.why}”)" if mark.why else "")
    return f"“{mark.decision.text}”" if isinstance(mark.decision, Remark) else ""


_NOTES = {
    "name": ("name", "이름", "성명"),
    "why": ("why", "reason", "사유"),
    "feedback": ("feedback", "피드백"),
    "by": ("by", "ta", "채점자", "조교"),
}
_NOT_MARKED = ("", "-", "–", "—")
_NOT_MARKS = {heading_key(heading) for heading in (*COLUMNS, *ID_HEADINGS, "")}


class MarkSheet:
    """Reading it stores nothing, so one bad row leaves the marks as they were."""

    def __init__(self, path: Path, grades: Sequence[Grade]) -> None:
        self.grades = {grade.result.student_id: grade for grade in grades}
        subjects = _subject_headings(grades[0].result)
        self.table: Sheet = read_table(path, {"student_id": ID_HEADINGS, **subjects, **_NOTES})
        self.subjects = [subject for subject in subjects if subject in self.table.columns]
        if not self.subjects and "feedback" not in self.table.columns:
            items = sorted(grades[0].result.items, key=lambda item: item.outcome != "manual")
            raise UsageError(
                msg(
                    "{file}: no column holds marks; name one after an item, such as `{item}`",
                    file=str(path),
                    item=items[0].id,
                )
            )
        headings = [heading_key(heading) for heading in self.table.header]
        for index in self.table.columns.values():
            if headings.count(headings[index]) > 1:
                raise UsageError(
                    msg(
                        "{file}: two columns are named `{name}`; keep one",
                        file=str(path),
                        name=self.table.header[index],
                    )
                )

    def unused_columns(self) -> list[str]:
        return [
            heading
            for index, heading in enumerate(self.table.header)
            if index not in self.table.columns.values() and heading_key(heading) not in _NOT_MARKS
        ]

    def marks(self, existing: Marks, by: str, settle: bool) -> list[Mark]:
        """A TA's sheet replaces that TA's own marks, and conflicts with another's that differ."""
        marks, first_rows = [], dict[str, SheetRow]()
        for row in self.table.rows:
            if row.is_remark() or not any(row[key] for key in (*self.subjects, "feedback")):
                continue
            if any(cell.strip() for cell in row.cells[len(self.table.header) :]):
                raise row.error(
                    msg("there are more cells than headings; is a comma in a mark or a text unquoted?")
                )
            grade = self._student(row)
            result, author = grade.result, row["by"] or by
            if (first := first_rows.setdefault(result.student_id, row)).cells != row.cells:
                raise row.error(
                    msg(
                        "{student} is also in row {row}; keep one",
                        student=result.student_id,
                        row=first.number,
                    )
                )
            by_subject = existing.of(result.student_id)
            to_settle = {subject for subject, each in by_subject.items() if settle and differ(each)}
            for subject, decision in self._decisions(row, grade, author, to_settle) if first is row else ():
                in_force = by_subject.get(subject, [])
                own = [mark for mark in in_force if mark.by == author or subject in to_settle]
                if subject in to_settle or all(mark.decision != decision for mark in own or in_force):
                    marks.append(
                        new_mark(
                            result.student_id,
                            subject,
                            decision,
                            by=author,
                            why="" if isinstance(decision, Remark) else row["why"],
                            submission_sha256=result.submission_sha256,
                            replaces=[mark.id for mark in own],
                        )
                    )
        return marks

    def _student(self, row: SheetRow) -> Grade:
        if not (student_id := row.student_id()):
            raise row.error(msg("the student id is missing"))
        if student_id in self.grades:
            return self.grades[student_id]
        # A spreadsheet drops the zeros of 007.
        alike = [each for each in self.grades if each.lstrip("0").casefold() == student_id.casefold()]
        if len(alike) != 1:
            raise row.error(
                msg("{student} is not in this batch; correct the id or delete the row", student=student_id)
            )
        return self.grades[alike[0]]

    def _decisions(
        self, row: SheetRow, grade: Grade, author: str, to_settle: set[str]
    ) -> Iterator[tuple[str, Decision]]:
        result = grade.result
        # So that grades.csv can be filled in and read back, points as they stand are no marks.
        current = {f"item:{item.id}": item.points for item in result.items}
        current.update((f"item:{item}", award.points) for item, award in grade.awards.items())
        for subject in self.subjects:
            if row[subject] in _NOT_MARKED or subject not in maxima(result):
                continue
            try:
                points = points_for(result, subject, row[subject])
                now = None if subject in to_settle else current.get(subject)
                if now is None or round(now, 2) != round(points.points, 2):
                    require_reason(result, subject, row["why"])
                    yield subject, points
            except Refusal as refusal:
                problem = (
                    refusal.message if refusal.message.values else msg("Say why, in a column named `why`.")
                )
                raise row.error(joined((self.table.header[row.columns[subject]], problem), ": ")) from None
        if row["feedback"]:
            yield f"comment:sheet-{author}", Remark(row["feedback"])


def _subject_headings(result: Result) -> Columns:
    """An item goes by its id, by its title, or by its section if it is alone there."""
    sections = [item.id.partition(".")[0] for item in result.items]
    headings: Mapping[str, list[str]] = {
        f"item:{item.id}": [
            f"item:{item.id}",
            *([] if item.id in COLUMNS else [item.id]),
            item.title.say("en"),
            item.title.say("ko"),
            *([section] if sections.count(section) == 1 and section not in COLUMNS else []),
        ]
        for item, section in zip(result.items, sections, strict=True)
    }
    return {**headings, TOTAL: ["override_score"]}
