from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from grader.cli.options import DEFAULT_OUT, LocaleName, NoSandbox, Out, Speaker
from grader.model.errors import UsageError
from grader.model.messages import joined, msg

if TYPE_CHECKING:
    from grader.review.session import Session

By = Annotated[str | None, Option(metavar="NAME", help="Who is marking. [default: your login]")]
Port = Annotated[
    int, Option(min=0, max=65535, metavar="N", help="[default: any free one]", show_default=False)
]
Imports = Annotated[
    list[Path] | None,
    Option(
        "--import",
        metavar="FILE",
        help="Take in marks instead: a CSV or xlsx sheet, or another TA's .jsonl file or output folder.",
    ),
]
Settle = Annotated[
    bool, Option("--settle", help="With --import: where marks conflict, the sheet's cell replaces them all.")
]


def review(
    out: Out = DEFAULT_OUT,
    by: By = None,
    imports: Imports = None,
    settle: Settle = False,
    port: Port = 0,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Mark, comment, settle doubts and patch build failures, on a local web page."""
    from grader.engine.planning import changes_since
    from grader.gradebook.final_grade import left_behind
    from grader.gradebook.store import Store
    from grader.review.session import Session

    if settle and not imports:
        raise UsageError(msg("--settle goes with --import"))
    speaker = Speaker(locale, Store(out).read_batch().rubric.locale)
    session = Session(out, _name(by), speaker.locale, no_sandbox)
    if not session.grades():
        raise UsageError(msg("{folder} holds no results yet; run `grade batch`", folder=str(out)))
    for warning in filter(
        None, (left_behind(session.grades().values()), *changes_since(session.batch(), session.store))
    ):
        speaker.warn(warning)
    try:
        if imports:
            _import(session, speaker, imports, settle)
        else:
            _serve(session, speaker, port)
    finally:
        session.publisher.finish()
    if session.publisher.error:
        raise UsageError(
            msg(
                "The marks are saved, but the reports are not up to date: {cause}",
                cause=session.publisher.error,
            )
        )
    _sum_up(session, speaker)


def _name(given: str | None) -> str:
    import getpass
    import unicodedata

    try:
        name = unicodedata.normalize("NFC", getpass.getuser() if given is None else given).strip()
    except (KeyError, OSError):
        name = ""
    if not (name and name.isprintable()):
        raise UsageError(msg("say who is marking, as in --by ta1"))
    return name


def _import(session: "Session", speaker: Speaker, paths: list[Path], settle: bool) -> None:
    from grader.gradebook.importing import import_marks
    from grader.review.session import regrade

    marks, warnings = import_marks(session.store.root, paths, session.by, settle)
    speaker.say(msg("New marks: {count}", count=len(marks)))
    for warning in warnings:
        speaker.warn(warning)
    session.publisher.request()
    regrade(session.store, marks, session.locale, session.no_sandbox)


def _serve(session: "Session", speaker: Speaker, port: int) -> None:
    import signal

    from grader.review.server import listen

    server, address = listen(session, port)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    session.publisher.request()
    speaker.say(msg("Marking as {who}. Open this address, and keep it to yourself:", who=session.by))
    echo(f"\n  {address}\n")
    speaker.say(msg("Every mark is saved as you make it. Ctrl-C stops."))
    server.serve_forever()


def _sum_up(session: "Session", speaker: Speaker) -> None:
    from grader.gradebook.final_grade import ABOUT_MARKS, CONFLICT
    from grader.review.page import needs_work

    grades = session.grades()
    doubts = [(each, flag) for each in grades for flag in grades[each].flags if flag.code in ABOUT_MARKS]
    for student_id, flag in doubts:
        speaker.say(joined(("", student_id, flag.message), "  "))
    if any(flag.code == CONFLICT for _, flag in doubts):
        speaker.say(msg("Settle a conflict on the review page, or import a sheet with --settle."))
    left = sum(map(needs_work, grades.values()))
    speaker.say(msg("Left to mark or settle: {count} of {all}", count=left, all=len(grades)))
