"""Takes in marks that were made elsewhere: at another TA's desk, or in a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

from grader.formats.file_names import listed
from grader.gradebook.final_grade import load_grades
from grader.gradebook.ledger import FOLDER, read_ledgers, read_marks, record
from grader.gradebook.mark_sheets import MarkSheet
from grader.gradebook.marks import Mark, Marks
from grader.model.errors import UsageError


def import_marks(out: Path, paths: Sequence[Path], by: str) -> tuple[list[Mark], list[str]]:
    """The marks that were new, and warnings. Nothing is stored until every file has been read."""
    grades, stored = load_grades(out), read_marks(out).history
    marks, warnings = list[Mark](), list[str]()
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path}: there is no such file or folder")
        if path.is_dir() or path.suffix.lower() == ".jsonl":
            if not (found := list(read_ledgers(path / FOLDER if (path / FOLDER).is_dir() else path))):
                raise UsageError(
                    f"{path} holds no marks; name a TA's .jsonl file or output folder, or a sheet"
                )
            marks += found
        else:
            sheet = MarkSheet(path, grades)
            marks += sheet.marks(Marks([*stored, *marks]), by)
            if unused := sheet.unused_columns():
                warnings.append(f"{path}: these columns name no item, and were not read: {listed(unused)}.")
    if strangers := {mark.student_id for mark in marks} - {grade.result.student_id for grade in grades}:
        warnings.append(f"Kept for when their work is graded in this folder: {listed(sorted(strangers))}.")
    return record(out, marks), warnings
