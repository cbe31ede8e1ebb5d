"""Sets up a grader with what this machine has."""

import os
import shutil
import sys
from pathlib import Path

from grader.engine.grading import Grader
from grader.languages.base import MissingToolchain
from grader.model.errors import UsageError
from grader.model.messages import Locale, msg
from grader.rubric.rubric import Rubric
from grader.sandbox.base import Sandbox
from grader.sandbox.choose import best_sandbox
from grader.sandbox.unconfined import Unconfined


def class_grader(
    rubric: Rubric, compiler: Path | None, no_sandbox: bool, thorough: bool, secrets: list[Path]
) -> Grader:
    """For other people's code, which runs unconfined only when that is asked for."""
    sandbox = Unconfined() if no_sandbox else best_sandbox()
    if sandbox is None:
        raise UsageError(
            msg("no sandbox starts here; `grade doctor` says why, and --no-sandbox goes on without one")
        )
    secrets = [*secrets, *map(Path, rubric.hidden.decks), *([Path(rubric.model)] if rubric.model else [])]
    return _grader(rubric, sandbox.hiding(*secrets), compiler, thorough)


def own_grader(
    rubric: Rubric,
    compiler: Path | None,
    no_sandbox: bool = False,
    thorough: bool = False,
    locale: Locale = "en",
) -> Grader:
    """For one's own code, which may run where there is no sandbox, as on macOS."""
    sandbox = Unconfined() if no_sandbox else best_sandbox()
    if sandbox is None:
        warning = msg("Warning: no sandbox starts here, so the code runs unconfined. Run only your own.")
        print(warning.say(locale), file=sys.stderr)
    return _grader(rubric, sandbox or Unconfined(), compiler, thorough)


def _grader(rubric: Rubric, sandbox: Sandbox, compiler: Path | None, thorough: bool) -> Grader:
    if compiler:
        if (found := shutil.which(compiler)) is None:
            raise UsageError(msg("--compiler {compiler}: there is no such program", compiler=str(compiler)))
        compiler = Path(os.path.abspath(found))
    grader = Grader(rubric, sandbox, compiler, thorough)
    try:
        for name in rubric.languages:
            grader.language(name).require_named_toolchain()
    except MissingToolchain as error:
        raise UsageError(error.message) from error
    return grader
