"""The `grade` command. Each subcommand imports what is heavy only when it is run."""

import atexit
import gc
import sys
import traceback
from collections import Counter
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from grader.model.errors import ExplainedError, UsageError
from grader.model.messages import Locale, msg
from grader.version import VERSION

OBJECTS_BETWEEN_COLLECTIONS = 50_000
# Each command, and the module that holds it.
COMMANDS = {
    "batch": "batch",
    "check": "student",
    "init": "course",
    "kit": "course",
    "pack": "student",
    "play": "play",
    "regress": "course",
    "report": "batch",
    "review": "review",
    "export": "export",
    "send": "send",
    "tournament": "tournament",
    "gradescope": "gradescope",
    "doctor": "doctor",
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses an option given twice, of which the parser would keep the last without a word."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        ctx.ensure_object(dict).update(ctx.params)
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple:
                raise UsageError(msg("{option} is given more than once; keep one", option=option.opts[0]))
        return rest


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"deckgrader {VERSION}")
        raise typer.Exit


def _main_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def application(only: str = "") -> typer.Typer:
    """With every command, or with `only` that one, since each takes time to set up."""
    app = typer.Typer(
        help="Grade programming homework, and explain every deduction.",
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_main_options)
    for name, module in COMMANDS.items():
        if name == only or only not in COMMANDS:
            app.command(name, cls=_Command)(getattr(import_module(f"{__name__}.{module}"), name))
    return app


def main() -> None:
    # A terminal that can't show a Korean name or a suit gets a stand-in, not a traceback.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # Importing makes many objects and no garbage, and at the exit none is worth looking for.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    options: dict[str, Any] = {}
    try:
        application(*sys.argv[1:2])(prog_name="grade", obj=options)
    except (ExplainedError, OSError) as error:
        from grader.report.text import visible

        cause = error.message.say(_locale(options)) if isinstance(error, ExplainedError) else str(error)
        print(f"grade: {visible(cause)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 3)
    except Exception:
        # A bug. Python's own exit code, 1, would say that a self-check lost marks.
        traceback.print_exc()
        sys.exit(3)


def _locale(options: dict[str, Any]) -> Locale:
    """For a command that failed, perhaps over the very rubric or flag that names the language."""
    from grader.formats.yaml_files import read_yaml
    from grader.gradebook.store import Store
    from grader.report.locales import choose_locale
    from grader.rubric.loading import load_rubric

    stated, rubric = None, options.get("rubric_name")
    with suppress(ExplainedError, OSError):
        if rubric:
            own = read_yaml(Path(rubric)).get("locale")
            stated = str(own.value) if own else load_rubric(rubric, public=True).locale
        elif out := options.get("out"):
            stated = Store(Path(out)).read_batch().rubric.locale
    with suppress(UsageError):
        return choose_locale(options.get("locale"), stated)
    return choose_locale()
