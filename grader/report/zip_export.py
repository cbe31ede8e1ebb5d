"""A zip of the students' reports, to hand back."""

import io
import zipfile
from collections.abc import Sequence

from msgspec.structs import replace

from grader.gradebook.grade import Grade
from grader.model.messages import Locale
from grader.report.student import student_page


def bundle(grades: Sequence[Grade], locale: Locale) -> bytes:
    """`<student id>.html` for each. Every page is drawn from that student's grade alone."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            # Doubts are between TAs, and those about a file's name can hold another student's id.
            flags = tuple(flag for flag in grade.flags if flag.kind != "review")
            archive.writestr(
                f"{grade.result.student_id}.html", student_page(replace(grade, flags=flags), locale)
            )
    return file.getvalue()
