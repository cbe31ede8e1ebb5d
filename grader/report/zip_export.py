"""A zip of the students' reports, to hand back."""

import io
import zipfile
from collections.abc import Sequence

from grader.gradebook.grade import Grade
from grader.model.messages import Locale
from grader.report.student import student_page


def bundle(grades: Sequence[Grade], locale: Locale) -> bytes:
    """`<student id>.html` for each. Every page is drawn from that student's grade alone."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            archive.writestr(f"{grade.result.student_id}.html", student_page(grade, locale))
    return file.getvalue()
