"""Which language reports are written in."""

import os
from typing import get_args

from grader.model.errors import UsageError
from grader.model.messages import Locale, msg

LOCALES: tuple[Locale, ...] = get_args(Locale)


def choose_locale(flag: str | None = None, rubric: str | None = None) -> Locale:
    """The flag's, then the rubric's, then the system's. `ko_KR.UTF-8` and `ko-KR` read as `ko`."""
    if asked := flag or rubric:
        if locale := _known(asked):
            return locale
        raise UsageError(
            msg(
                "there are no reports in {asked}; choose en or ko",
                asked=repr(asked),
            )
        )
    system = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    return _known(system) or "en"


def _known(name: str) -> Locale | None:
    language = name.strip().lower().replace("-", "_").partition(".")[0].partition("_")[0]
    return next((locale for locale in LOCALES if locale == language), None)
