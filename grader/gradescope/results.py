"""`results.json`, drawn from a grade. Every output is plain text, since it quotes students' programs."""

import io
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from rich.console import Console

from grader.gradebook.grade import Grade
from grader.gradebook.student_view import student_view
from grader.gradescope.course import Settings, Visibility
from grader.languages.registry import toolchain_message
from grader.model.findings import Exhibit, Listing, Place
from grader.model.messages import Locale, Message, msg, verbatim
from grader.model.result import Item
from grader.report import hints
from grader.report.scores import FLAG_KINDS, replay_command
from grader.report.terminal import HIDDEN
from grader.report.terminal_exhibits import drawn, said

WIDTH = 110
Part = Message | Exhibit


class Test(Struct, frozen=True, kw_only=True):
    name: str
    number: str
    score: float
    max_score: float
    status: Literal["passed", "failed"]
    output: str
    output_format: str = "text"
    visibility: Visibility


class LeaderboardEntry(Struct, frozen=True):
    name: str
    value: float


class Results(Struct, frozen=True, kw_only=True):
    score: float
    tests: list[Test]
    leaderboard: list[LeaderboardEntry] = []
    output: str
    output_format: str = "text"
    visibility: Visibility = "visible"
    stdout_visibility: Visibility = "hidden"
    extra_data: dict[str, bool]


def unscored(cause: Message, settings: Settings, details: Iterable[Part] = ()) -> Results:
    """Gradescope requires a score, so this 0 says in every way that it is no grade."""
    notice = msg(
        "This submission has not been graded: the 0 only holds its place. "
        "If it stays so, tell the course staff."
    )
    marker = Test(
        name=msg("Not graded yet").say(settings.locale),
        number="0",
        score=0,
        max_score=0,
        status="failed",
        output=as_text([notice], settings.locale),
        visibility="visible",
    )
    output = as_text([notice, cause, *details], settings.locale)
    return Results(score=0, tests=[marker], output=output, extra_data={"graded": False})


def results_of(
    grade: Grade, settings: Settings, notes: Iterable[Message] = (), gain: float | Message | None = None
) -> Results:
    """`gain` is the strategy's average in the tournament's games, or why it is not ranked."""
    grade, locale = student_view(grade), settings.locale
    result, remarks = grade.result, [*notes, *_remarks(grade)]
    if result.auto_score is None:
        return unscored(result.cause or verbatim(result.status), settings, remarks)
    if isinstance(gain, Message):
        remarks.append(msg("Not on the leaderboard: {reason}", reason=gain))
    return Results(
        output=as_text([*([result.cause] if result.cause else []), *remarks], locale),
        score=round(max(0.0, result.auto_score - sum(each.points for each in grade.penalties)), 2),
        tests=list(_tests(grade, settings)),
        leaderboard=[LeaderboardEntry(msg("Average gain a game").say(locale), round(gain, 2))]
        if isinstance(gain, float)
        else [],
        extra_data={"graded": True},
    )


def explanation(grade: Grade, item: Item) -> Iterator[Part]:
    if item.rule:
        yield msg("Rule: {rule}", rule=item.rule)
    if item.cause:
        yield item.cause
    for finding in item.findings:
        if finding.mistake:
            yield msg("Likely mistake: {mistake}", mistake=finding.mistake)
        yield _at(finding.place, finding.summary)
        yield from finding.exhibits
        if command := replay_command(grade, finding):
            yield from (msg("Replay this case"), verbatim(f"  {command}"))
    for hint in (hint for hint in grade.result.hints if item in hints.items_of(hint, grade.result)):
        if hint.fix:
            yield Listing(hints.headline(hint, grade.result), hint.fix)
        else:
            yield hints.headline(hint, grade.result)
            suspects = hints.suspect_lines(hint, grade.result)
            yield from (verbatim(f"  {place.file}:{place.line}: {code}") for place, code in suspects)


def as_text(parts: Iterable[Part], locale: Locale) -> str:
    page = io.StringIO()
    console = Console(file=page, width=WIDTH, color_system=None, markup=False, highlight=False, emoji=False)
    for part in parts:
        if isinstance(part, Message):
            console.print(said(part, locale), soft_wrap=True)
        else:
            console.print(drawn(part, locale))
    return "\n".join(line.rstrip(" ") for line in page.getvalue().split("\n")).strip("\n")


def _tests(grade: Grade, settings: Settings) -> Iterator[Test]:
    items, locale = [item for item in grade.result.items if item.outcome != "manual"], settings.locale
    for number, item in enumerate(items, 1):
        yield Test(
            name=f"{item.title.say(locale)} ({item.id})",
            number=str(number),
            score=item.points or 0,
            max_score=item.max_points,
            status="passed" if item.outcome == "passed" else "failed",
            output=as_text([HIDDEN] if item.hidden else explanation(grade, item), locale),
            visibility=settings.hidden_visibility if item.hidden else settings.visibility,
        )
    # A penalty may be a share of the total, and so would give away how the hidden items went.
    gives_away = settings.visibility == "visible" and any(item.hidden for item in items)
    for number, penalty in enumerate(grade.penalties, len(items) + 1):
        yield Test(
            name=msg("Points taken off").say(locale),
            number=str(number),
            score=-penalty.points,
            max_score=0,
            status="failed",
            output=as_text([penalty.reason], locale),
            visibility=settings.hidden_visibility if gives_away else settings.visibility,
        )


def _remarks(grade: Grade) -> Iterator[Part]:
    """What every student sees at once: nothing here depends on how an item went."""
    result = grade.result
    if result.build and result.status != "graded":
        yield Listing(msg("Compiler messages"), result.build.output)
        yield from (msg("Hint: {hint}", hint=hint) for hint in result.build.hints)
    for flag in grade.flags:
        yield msg("{where}: {text}", where=FLAG_KINDS[flag.kind], text=_at(flag.place, flag.message))
    charged = [flag.message for flag in grade.flags]
    yield from (penalty.reason for penalty in grade.penalties if penalty.reason not in charged)
    if manual := [item.id for item in result.items if item.outcome == "manual"]:
        yield msg("The course staff will mark these: {items}", items=", ".join(manual))
    if result.compiler:
        yield msg("Compiler: {compiler}", compiler=toolchain_message(result.compiler))


def _at(place: Place | None, text: Message) -> Message:
    return msg("{where}: {text}", where=f"{place.file}:{place.line}", text=text) if place else text
