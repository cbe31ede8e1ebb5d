"""What the commands share: flags that mean the same in each, and printing in the user's language."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from grader.model.messages import Message, msg

DEFAULT_RUBRIC = "seven_poker"
DEFAULT_OUT = Path("graded")

RubricName = Annotated[str, Option("--rubric", metavar="NAME|FILE", help="A built-in rubric, or a file.")]
Out = Annotated[Path, Option("--out", metavar="DIR", help="The folder of results and reports.")]
Jobs = Annotated[
    int | None, Option("--jobs", min=1, metavar="N", help="Workers. [default: the available cores]")
]
Compiler = Annotated[
    Path | None,
    Option(
        "--compiler",
        metavar="PATH",
        help="The C++ compiler to use.",
        # A `Path` alone drops the `./` of `./name`, which would then be looked for on the PATH.
        parser=lambda text: Path(text).expanduser().absolute() if "/" in text else Path(text),
    ),
]
NoSandbox = Annotated[bool, Option("--no-sandbox", help="Run students' code unconfined.")]
LocaleName = Annotated[
    str | None, Option("--locale", metavar="en|ko", help="[default: the rubric's, then the system's]")
]
Thorough = Annotated[
    bool | None, Option("--thorough/--no-thorough", help="Try every hand or position. It is much slower.")
]


class Speaker:
    """Prints messages in the language of `--locale`, else the rubric's, else the system's."""

    def __init__(self, flag: str | None, rubric_locale: str | None) -> None:
        from grader.report.locales import choose_locale

        self.locale = choose_locale(flag, rubric_locale)

    def say(self, message: Message) -> None:
        print(self._text(message), flush=True)

    def warn(self, message: Message) -> None:
        print(self._text(message), file=sys.stderr)

    def waiting_for(self, out: Path) -> Callable[[], None]:
        return lambda: self.warn(
            msg("Waiting for another command that is writing to {folder}.", folder=str(out))
        )

    def _text(self, message: Message) -> str:
        from grader.report.text import visible

        return visible(message.say(self.locale))
