"""A student's report: one offline page."""

from grader.gradebook.grade import Grade
from grader.gradebook.student_view import student_view
from grader.model.findings import Place
from grader.model.messages import Locale, Message, verbatim
from grader.report import hints
from grader.report.environment import environment
from grader.report.scores import blocked_by_cause, failures_of, headlines, score_terms, sections_of, total


def student_page(grade: Grade, locale: Locale) -> str:
    grade = student_view(grade)
    sections = sections_of(grade)
    lines = [line for section in sections for line in section.lines]
    return (
        environment(locale)
        .get_template("student.html")
        .render(
            grade=grade,
            result=grade.result,
            sections=sections,
            earned=total(lines),
            pending=sum(line.item.max_points for line in lines if line.state == "pending"),
            terms=score_terms(grade),
            headlines=headlines(grade),
            failures=failures_of(grade) if grade.result.status == "graded" else [],
            blocked=blocked_by_cause(grade),
            notes=line_notes(grade),
        )
    )


def line_notes(grade: Grade) -> dict[tuple[str, int], list[tuple[str, str, Message]]]:
    """What to show under a line of source, by file and line: the note's kind, its author and its text."""
    result = grade.result
    diagnostics = result.build.diagnostics if result.build else ()
    found: list[tuple[Place | None, str, str, Message]] = [
        *((each.place, each.severity, "", verbatim(each.text)) for each in diagnostics),
        *((each.place, "error", "", each.summary) for item in result.items for each in item.findings),
        *((each.place, "warning", "", each.message) for each in grade.flags),
        *((place, "hint", "", hints.note(each, result)) for each in result.hints for place in each.places),
        *((each.place, "comment", each.by, verbatim(each.text)) for each in grade.comments),
    ]
    notes: dict[tuple[str, int], list[tuple[str, str, Message]]] = {}
    for place, kind, author, text in found:
        if place and (kind, author, text) not in (here := notes.setdefault((place.file, place.line), [])):
            here.append((kind, author, text))
    return notes
