"""What a student may be shown. Every page, terminal, message and export for a student starts here.

The view names each field that it passes on, so a new field stays with the staff until it is added.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.gradebook.final_grade import LEFT_BEHIND, is_left_behind
from grader.gradebook.grade import Comment, Grade
from grader.model.findings import Flag, Place
from grader.model.messages import Message, joined, msg, verbatim
from grader.model.result import MOST_LINES, Hint, HintLevel, Item, Result

_OUT_OF_DATE = Flag("warning", LEFT_BEHIND, msg("Grading is not finished, so this report may change."))


def student_view(grade: Grade) -> Grade:
    return Grade(
        result=_result(grade.result, grade.hints_allowed),
        name=grade.name,
        file=grade.file,
        checked_path=grade.checked_path,
        submitted_at=grade.submitted_at,
        awards=grade.awards,
        total=grade.total,
        comments=tuple(Comment(each.text, each.by, each.place) for each in grade.comments),
        penalties=grade.penalties,
        lateness=grade.lateness,
        excused=grade.excused,
        patch=grade.patch,
        settings=grade.settings,
        flags=(*_flags(grade.flags), *([_OUT_OF_DATE] if is_left_behind(grade) else [])),
        score=grade.score,
        max_score=grade.max_score,
        hints_allowed=grade.hints_allowed,
    )


def feedback(grade: Grade) -> Iterator[Message]:
    """All that people said and took off, a line each, for where there is no room for the report."""
    grade = student_view(grade)
    if grade.total:
        yield msg("Final score set by {who}: {why}", who=grade.total.by, why=grade.total.why)
    for item in grade.result.items:
        if (award := grade.awards.get(item.id)) and award.why:
            yield joined((item.title, f" ({award.points:g}/{item.max_points:g}): {award.why}"), "")
    for penalty in grade.penalties:
        yield joined((penalty.reason, f"(-{penalty.points:g})"), " ")
    if grade.excused:
        yield msg("Lateness excused by {who}: {why}", who=grade.excused.by, why=grade.excused.why)
    for change, label in ((grade.patch, msg("Patch")), (grade.settings, msg("Settings"))):
        if change:
            yield joined((label, change.why), ": ")
    for comment in grade.comments:
        place = f"{comment.place.file}:{comment.place.line}: " if comment.place else ""
        yield verbatim(place + comment.text)


def _result(result: Result, level: HintLevel) -> Result:
    # A sample game shows whatever goes wrong in it, under any item.
    tells_hidden = any(
        item.hidden and (item.outcome in ("failed", "blocked") or item.cause) for item in result.items
    )
    return Result(
        tool_version=result.tool_version,
        student_id=result.student_id,
        status=result.status,
        auto_score=result.auto_score,
        auto_max=result.auto_max,
        language=result.language,
        compiler=result.compiler,
        sandbox=None,
        seed="",
        public_cases=result.public_cases,
        cases=result.cases,
        submission_sha256=result.submission_sha256,
        rubric_sha256="",
        rubric=result.rubric,
        title=result.title,
        items=tuple(_item(item, result) for item in result.items),
        cause=_cause(result),
        flags=_flags(result.flags),
        exhibits=() if tells_hidden else result.exhibits,
        build=result.build,
        sources=result.sources,
        hints=tuple(shown_hints(result, level)),
    )


def shown_hints(result: Result, level: HintLevel) -> Iterator[Hint]:
    """A fix that may not be shown still gives its lines. Nothing tells of a hidden item."""
    if level == "none":
        return
    shown = {item.id for item in result.items if not item.hidden}
    fixed: set[str] = set()
    marked: list[Place] = []
    for hint in result.hints:
        items = tuple(name for name in hint.items if name in shown)
        # Once a fix has told where an item's mistake is, guesses would only mislead.
        if fixed.issuperset(items):
            continue
        if hint.fix:
            fixed.update(items)
        if hint.fix and level == "fixes":
            # The score would tell what the fix does to the hidden items.
            score = hint.score if len(shown) == len(result.items) else None
            yield Hint(items, hint.places, hint.fix, hint.function, score)
            continue
        places = [place for place in hint.places if place not in marked][: MOST_LINES - len(marked)]
        marked += places
        if places or hint.function:
            yield Hint(items, tuple(places), None, hint.function)


def _item(item: Item, result: Result) -> Item:
    shown = not item.hidden
    cause = _cause(result) if item.cause == result.cause else item.cause
    return Item(
        id=item.id,
        points=item.points,
        max_points=item.max_points,
        outcome=item.outcome,
        title=item.title,
        hidden=item.hidden,
        rule=item.rule if shown else None,
        findings=item.findings if shown else (),
        cause=cause if shown else None,
        checked=item.checked if shown else 0,
        wrong=item.wrong if shown else 0,
    )


def _flags(flags: tuple[Flag, ...]) -> tuple[Flag, ...]:
    """Those for review tell a TA what to do, and can name another student."""
    return tuple(flag for flag in flags if flag.kind in ("repair", "warning"))


def _cause(result: Result) -> Message | None:
    if result.status == "grader_error":  # the error may quote a hidden case, or a path of the TA's
        return msg("The fault is the grader's, not yours. Tell the course staff.")
    return result.cause and _reworded(result.cause)


def _reworded(cause: Message) -> Message:
    """Results of 0.1.0 hold three causes that end in advice for the TA."""
    if cause.text.endswith("`skip` all but one."):
        return msg("Several versions were handed in. A TA will choose the one that counts.")
    if cause.text.endswith("Ask which one counts."):
        return msg("Several files could be the work: {files}. Tell a TA which counts.", **cause.values)
    if cause.text.startswith("{problem} Ask for"):
        return msg("{problem} Make a new .tar.gz with `grade pack`, and hand it in.", **cause.values)
    values = {
        name: _reworded(each) if isinstance(each, Message) else each for name, each in cause.values.items()
    }
    return replace(cause, values=values)
