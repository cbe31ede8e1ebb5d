from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from grader.cli.options import DEFAULT_OUT, LocaleName, NoSandbox, Out
from grader.model.errors import UsageError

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


def review(
    out: Out = DEFAULT_OUT,
    by: By = None,
    imports: Imports = None,
    port: Port = 0,
    no_sandbox: NoSandbox = False,
    locale: LocaleName = None,
) -> None:
    """Mark, comment, settle doubts and patch build failures, on a local web page."""
    from grader.gradebook.store import Store
    from grader.report.locales import choose_locale
    from grader.review.session import Session

    language = choose_locale(locale, Store(out).read_batch().rubric.locale)
    session = Session(out, _name(by), language, no_sandbox)
    if not session.grades():
        raise UsageError(f"{out} holds no results yet; run `grade batch`")
    try:
        if imports:
            _import(session, imports)
        else:
            _serve(session, port)
    finally:
        session.publisher.finish()
    if session.publisher.trouble:
        raise UsageError(
            f"the marks are saved, but the reports are not up to date: {session.publisher.trouble}"
        )
    _sum_up(session)


def _name(given: str | None) -> str:
    import getpass
    import unicodedata

    try:
        name = unicodedata.normalize("NFC", getpass.getuser() if given is None else given).strip()
    except (KeyError, OSError):
        name = ""
    if not (name and name.isprintable()):
        raise UsageError("say who is marking, as in --by ta1")
    return name


def _import(session: "Session", paths: list[Path]) -> None:
    from grader.gradebook.importing import import_marks
    from grader.report.text import visible
    from grader.review.publisher import regrade

    marks, warnings = import_marks(session.store.root, paths, session.by)
    echo(f"New marks: {len(marks)}")
    for warning in warnings:
        echo(visible(warning), err=True)
    session.publisher.request()
    regrade(session.store, marks, session.locale, session.no_sandbox)


def _serve(session: "Session", port: int) -> None:
    import signal

    from grader.review.server import listen

    server, address = listen(session, port)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    session.publisher.request()
    echo(f"Marking as {session.by}. Open this address, and keep it to yourself:\n\n  {address}\n")
    echo("Every mark is saved as you make it. Ctrl-C stops.")
    server.serve_forever()


def _sum_up(session: "Session") -> None:
    from grader.gradebook.final_grade import CONFLICT, OUTDATED, UNFINISHED
    from grader.report.text import visible
    from grader.review.page import needs_work

    grades = session.grades()
    for student_id, grade in grades.items():
        for flag in grade.flags:
            if flag.code in (CONFLICT, OUTDATED, UNFINISHED):
                echo(visible(f"  {student_id}  {flag.message.say(session.locale)}"))
    echo(f"Left to mark or settle: {sum(map(needs_work, grades.values()))} of {len(grades)}")
