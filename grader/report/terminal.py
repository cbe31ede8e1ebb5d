"""What `batch`, `check` and `play` print."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import median

from rich.console import Console, RenderableType
from rich.table import Table as Grid
from rich.text import Text

from grader.gradebook.final_grade import is_left_behind
from grader.gradebook.grade import Grade
from grader.gradebook.student_view import student_view
from grader.languages.registry import toolchain_message
from grader.model.findings import Exhibit, Finding, Place
from grader.model.messages import Locale, Message, joined, msg, nmsg
from grader.model.result import Item, Result
from grader.report import classroom, hints
from grader.report.scores import (
    FLAG_KINDS,
    PARTIAL_CREDIT,
    STATES,
    STATUSES,
    Line,
    blocked_by_cause,
    failures_of,
    replay_command,
    sections_of,
)
from grader.report.terminal_exhibits import drawn, excerpt, indented, said
from grader.report.text import lines_of, number

MOST_LISTED = 5
MOST_EXPLAINED = 6
BAR_WIDTH = 20
HIDDEN = msg("The course keeps the details of this item hidden.")


def show_exhibit(exhibit: Exhibit, locale: Locale) -> None:
    """A diff is shown whole, as a replay needs."""
    _Screen(locale).show(drawn(exhibit, locale, whole=True))


def show_batch(
    grades: Sequence[Grade], index: Path, locale: Locale, open_rules: Collection[str] = ()
) -> None:
    screen = _Screen(locale)
    screen.say(nmsg("{count:,} student", "{count:,} students", count=len(grades)), "bold")
    statuses = Counter(grade.result.status for grade in grades if not is_left_behind(grade))
    counts = [(STATUSES[status], count) for status, count in statuses.most_common()]
    behind = len(grades) - statuses.total()
    screen.counts([*counts, (msg("Not up to date"), behind)] if behind else counts)
    if scores := classroom.automatic_scores(grades):
        maximum = max(grade.result.auto_max for grade in grades)
        screen.say(
            msg(
                "Automatic score out of {maximum}: median {median}, lowest {lowest}, full marks {full}",
                maximum=number(maximum),
                median=number(median(scores)),
                lowest=number(min(scores)),
                full=sum(score >= maximum for score in scores),
            )
        )
    if mistakes := classroom.shared_mistakes(grades):
        screen.heading(msg("Commonest mistakes"))
        screen.counts([(group.mistake, len(group.grades)) for group in mistakes[:MOST_LISTED]])
    if waiting := [(grade, reasons[0]) for grade in grades if (reasons := classroom.concerns(grade))]:
        screen.heading(msg("Needs a person: {count}", count=len(waiting)), "bold yellow")
        for grade, reason in waiting[:MOST_LISTED]:
            screen.show(indented(said(f"{grade.result.student_id}  ", locale) + said(reason, locale, "dim")))
        if len(waiting) > MOST_LISTED:
            screen.say(msg("The class page lists the rest."), "dim", 2)
    for rule in classroom.disputed_rules(classroom.tally_items(grades), open_rules):
        screen.heading(rule.message, "yellow")
        screen.say(msg("To accept other readings, list them in the rubric:"), "", 2)
        screen.unbroken(f"  {rule.remedy}", "cyan")
    screen.show("")
    screen.unbroken(msg("Class page: {path}", path=str(index)))


def show_check(grade: Grade, page: Path, locale: Locale) -> None:
    """The self-check. The score comes last, where the eye lands."""
    grade, screen = student_view(grade), _Screen(locale)
    result = grade.result
    for flag in grade.flags:
        kind = said(FLAG_KINDS[flag.kind], locale, "yellow")
        screen.show(Text.assemble(kind, ": ", said(_at(flag.place), locale), said(flag.message, locale)))
    _show_build(screen, grade)
    if result.status == "graded":
        _show_losses(screen, grade)
        _show_hints(screen, result)
        screen.show("")
        screen.show(_score_table(grade, locale))
        screen.show("")
    else:
        screen.heading(STATUSES[result.status], "bold red")
        if result.cause:
            screen.say(result.cause)
        _show_hints(screen, result)
    if result.auto_score is not None:
        score, maximum = number(result.auto_score), number(result.auto_max)
        style = "bold green" if result.auto_score >= result.auto_max else "bold"
        screen.say(msg("Automatic score: {score} / {maximum}", score=score, maximum=maximum), style)
    if result.public_cases and result.status == "graded":
        screen.say(msg("Public cases only. The course may grade with other cases of the same rules."), "dim")
    if result.compiler:
        screen.say(msg("Compiler: {compiler}", compiler=toolchain_message(result.compiler)), "dim")
    screen.unbroken(msg("Full report: {path}", path=str(page)))


class _Screen:
    def __init__(self, locale: Locale) -> None:
        self.locale = locale
        self.console = Console(markup=False, highlight=False, emoji=False)

    def show(self, content: RenderableType) -> None:
        self.console.print(content)

    def say(self, text: str | Message, style: str = "", indent: int = 0) -> None:
        line = said(text, self.locale, style)
        self.show(indented(line, indent) if indent else line)

    def unbroken(self, text: str | Message, style: str = "") -> None:
        """For a path or a command, which must survive being copied."""
        self.console.print(said(text, self.locale, style), soft_wrap=True)

    def heading(self, text: Message, style: str = "bold") -> None:
        self.show("")
        self.say(text, style)

    def counts(self, rows: Sequence[tuple[Message, int]]) -> None:
        grid = Grid.grid(padding=(0, 2))
        grid.add_column(justify="right")
        for text, count in rows:
            grid.add_row(Text(str(count)), said(text, self.locale))
        if rows:
            self.show(indented(grid))


def _at(place: Place | None) -> str:
    return f"{place.file}:{place.line}: " if place else ""


def _show_build(screen: _Screen, grade: Grade) -> None:
    if (build := grade.result.build) is None:
        return
    if build.output and grade.result.status != "graded":
        screen.heading(msg("Compiler messages"))
        screen.console.print(excerpt(build.output, screen.locale), soft_wrap=True)
    else:
        for diagnostic in build.diagnostics[:MOST_LISTED]:
            screen.say(_at(diagnostic.place) + diagnostic.text, "yellow")
    for hint in build.hints:
        screen.say(msg("Hint: {hint}", hint=hint), "cyan")


def _show_losses(screen: _Screen, grade: Grade) -> None:
    failures = failures_of(grade)
    for line in failures[:MOST_EXPLAINED]:
        screen.show("")
        screen.show(_headline(line, screen.locale))
        if line.state == "partial":
            screen.say(PARTIAL_CREDIT, "dim", 2)
        _explain(screen, grade, line.item)
    if rest := failures[MOST_EXPLAINED:]:
        screen.heading(msg("The full report explains these too:"))
        for line in rest:
            screen.show(_headline(line, screen.locale))
    if forgiven := [item for item in grade.result.items if item.outcome == "passed" and item.cause]:
        screen.heading(msg("Not charged again"))
    for item in forgiven:
        screen.say(joined((item.id, item.cause or ""), ": "), "dim", 2)
    if blocked := blocked_by_cause(grade):
        screen.heading(msg("Could not be checked"), "bold yellow")
    for cause, lines in blocked:
        screen.say(cause or HIDDEN, "", 2)
        screen.say(", ".join(line.item.id for line in lines), "dim", 4)
        for summary in [line.item.findings[0].summary for line in lines if line.item.findings][:1]:
            screen.say(summary, "", 4)


def _show_hints(screen: _Screen, result: Result) -> None:
    if result.hints:
        screen.heading(hints.TITLE, "bold cyan")
    for hint in result.hints:
        screen.say(hints.about(hint, result), "dim", 2)
        screen.say(hints.headline(hint, result), "", 2)
        if hint.fix:
            for line in lines_of(hint.fix):
                screen.unbroken(f"    {line}", {"+": "green", "-": "red"}.get(line[:1], "dim"))
        else:
            for place, code in hints.suspect_lines(hint, result):
                screen.unbroken(f"    {_at(place)}{code}", "cyan")
    if not all(hint.fix for hint in result.hints):
        screen.say(hints.GUESS, "dim", 2)


def _headline(line: Line, locale: Locale) -> Text:
    points = f"  {line.item.id}  {number(line.points)} / {number(line.item.max_points)}"
    sign = ("◐ ", "yellow") if line.state == "partial" else ("✗ ", "red")
    return Text.assemble(sign, said(line.item.title, locale, "bold"), said(points, locale, "dim"))


def _explain(screen: _Screen, grade: Grade, item: Item) -> None:
    if item.hidden:
        screen.say(HIDDEN, "dim", 2)
    if item.rule:
        screen.say(msg("Rule: {rule}", rule=item.rule), "italic", 2)
    for finding in item.findings:
        _show_finding(screen, grade, finding)


def _show_finding(screen: _Screen, grade: Grade, finding: Finding) -> None:
    if finding.mistake:
        screen.say(msg("Likely mistake: {mistake}", mistake=finding.mistake), "bold yellow", 2)
    screen.say(_at(finding.place) + finding.summary.say(screen.locale), "", 2)
    for exhibit in finding.exhibits:
        screen.show(indented(drawn(exhibit, screen.locale), 4))
    if command := replay_command(grade, finding):
        screen.say(msg("Replay this case"), "dim", 2)
        screen.unbroken(f"    {command}", "cyan")


def _score_table(grade: Grade, locale: Locale) -> Grid:
    grid = Grid.grid(padding=(0, 2))
    grid.add_column()
    grid.add_column(justify="right")
    for section in sections_of(grade):
        if section.points is None:
            bar = said(STATES["pending"], locale, "dim")
        else:
            share = section.points / section.max_points if section.max_points else 1
            filled = int(BAR_WIDTH * min(share, 1))
            bar = Text.assemble(("━" * filled, "green"), ("╌" * (BAR_WIDTH - filled), "red"))
        points = f"{number(section.points)} / {number(section.max_points)}"
        grid.add_row(said(section.title, locale), Text(points), bar)
    return grid
