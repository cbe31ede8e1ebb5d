"""Flags that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_RUBRIC = "seven_poker"
DEFAULT_OUT = Path("graded")

RubricName = Annotated[str, Option("--rubric", metavar="NAME|FILE", help="A built-in rubric, or a file.")]
Out = Annotated[Path, Option("--out", metavar="DIR", help="The folder of results and reports.")]
Jobs = Annotated[
    int | None, Option("--jobs", min=1, metavar="N", help="Workers. [default: the available cores]")
]
Compiler = Annotated[Path | None, Option("--compiler", metavar="PATH", help="The C++ compiler to use.")]
NoSandbox = Annotated[bool, Option("--no-sandbox", help="Run students' code unconfined.")]
LocaleName = Annotated[
    str | None, Option("--locale", metavar="en|ko", help="[default: the rubric's, then the system's]")
]
Thorough = Annotated[
    bool | None, Option("--thorough/--no-thorough", help="Try every hand or position. It is much slower.")
]
