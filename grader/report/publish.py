"""Brings the pages of an output folder up to date with its results and marks."""

import io
import os
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from hashlib import sha256
from pathlib import Path

import msgspec

from grader.gradebook.export import write_grades_csv
from grader.gradebook.final_grade import load_grades
from grader.gradebook.grade import Grade
from grader.gradebook.store import Store, write_atomically
from grader.gradebook.student_view import student_view
from grader.model.messages import Locale
from grader.report.classroom import Similar, class_page
from grader.report.environment import design_stamp, environment
from grader.report.locales import choose_locale
from grader.report.similarity import Starter, Work, known_works, similar_pairs, starter_files
from grader.report.student import student_page
from grader.rubric.rubric import Rubric

# Fewer pages than this are drawn sooner than a worker starts.
PAGES_WORTH_WORKERS = 16

_Drawing = Callable[[], object]
InWorkers = Callable[[Callable[[_Drawing], None], Iterable[_Drawing]], Iterable[object]]


def publish(out: Path, locale: str | None = None, in_workers: InWorkers | None = None) -> list[Grade]:
    """Write every page and `grades.csv`, and return the grades. The caller holds the store's lock."""
    store = Store(out)
    batch = store.read_batch()
    language = choose_locale(locale, batch.rubric.locale)
    grades = load_grades(out)
    write_grades_csv(grades, store.grades_csv, language)
    pages = [(store.report_file(grade.result.student_id), grade, language) for grade in grades]
    outdated = [partial(publish_student, *page) for page in pages if _new_stamp(*page)]
    works = [Work(grade.result.student_id, grade.result.sources) for grade in grades]
    names = {grade.result.student_id: grade.name for grade in grades}
    similarity = partial(_publish_similarity, out / "similarity.html", works, names, batch.rubric, language)
    if in_workers and len(outdated) >= PAGES_WORTH_WORKERS:
        deque(in_workers(_draw, [similarity, *outdated]), maxlen=0)  # the longest first
    for drawing in outdated:  # whatever the workers left
        drawing()
    similar = similarity()
    tournament = (out / "tournament.html").is_file()
    write_atomically(store.index, class_page(grades, batch, similar, language, tournament))
    return grades


def publish_student(page: Path, grade: Grade, locale: Locale) -> None:
    if stamp := _new_stamp(page, grade, locale):
        write_atomically(page, f"{student_page(grade, locale)}\n<!-- {stamp} -->\n")


def zipped_reports(grades: Sequence[Grade], locale: Locale) -> bytes:
    """`<student id>.html` for each. Every page is drawn from that student's grade alone."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for grade in grades:
            archive.writestr(f"{grade.result.student_id}.html", student_page(grade, locale))
    return file.getvalue()


def _draw(drawing: _Drawing) -> None:
    drawing()


def _new_stamp(page: Path, grade: Grade, locale: Locale) -> str | None:
    """None if the page is up to date."""
    stamp = _stamp(student_view(grade), locale)
    return None if _last_words(page)[:1] == [stamp] else stamp


def _publish_similarity(
    page: Path, students: Sequence[Work], names: Mapping[str, str], rubric: Rubric, locale: Locale
) -> Similar:
    known, starter = known_works(rubric), starter_files(rubric)
    works = [*students, *known]
    stamp = _stamp([[_stamp(work, locale) for work in works], starter, names, rubric.title], locale)
    match _last_words(page):
        case [written, count, copiers] if written == stamp and (count + copiers).isdecimal():
            return Similar(int(count), int(copiers))
    pairs = similar_pairs(works, Starter(starter))
    template = environment(locale).get_template("similarity.html")
    html = template.render(title=rubric.title, pairs=pairs, names=names, known=known)
    similar = Similar.among(pairs)
    write_atomically(page, f"{html}\n<!-- {stamp} {similar.pairs} {similar.like_known} -->\n")
    return similar


def _stamp(content: object, locale: Locale) -> str:
    """Of all that a page is drawn from. A page ends with its own, so no other file can fall out of step."""
    return sha256(msgspec.json.encode([design_stamp(), locale, content])).hexdigest()[:32]


def _last_words(page: Path) -> list[str]:
    try:
        with page.open("rb") as file:
            file.seek(-100, os.SEEK_END)
            return file.read().decode("ascii", "replace").rpartition("<!--")[2].split()[:-1]
    except OSError:
        return []
