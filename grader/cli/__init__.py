"""The `grade` command. Each module here is one subcommand, and imports what is heavy only when run."""

import sys
import traceback
from importlib import import_module
from io import TextIOWrapper

import typer

from grader.model.errors import GraderError, UsageError

COMMANDS = (
    "batch",
    "check",
    "kit",
    "pack",
    "play",
    "regress",
    "report",
    "review",
    "export",
    "tournament",
    "gradescope",
    "doctor",
)


def application() -> typer.Typer:
    app = typer.Typer(
        help="Grade card-game assignments, and explain every deduction.",
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for name in COMMANDS:
        app.command(name)(getattr(import_module(f"{__name__}.{name}"), name))
    return app


def main() -> None:
    # A terminal that can't show a Korean name or a suit gets a stand-in, not a traceback.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        application()(prog_name="grade")
    except (UsageError, GraderError, OSError) as error:
        from grader.report.text import visible

        print(f"grade: {visible(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 3)
    except Exception:
        # A bug. Python's own exit code, 1, would say that a self-check lost marks.
        traceback.print_exc()
        sys.exit(3)
