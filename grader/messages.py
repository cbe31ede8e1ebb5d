"""Text for students and TAs, stored untranslated and put into a language only when shown."""

from __future__ import annotations

from functools import cache
from typing import Literal

import msgspec

from grader.resources import DATA

Locale = Literal["en", "ko"]
TRANSLATIONS = DATA / "reports" / "translations"


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    values: dict[str, str | int | float | Message] = {}

    def say(self, locale: Locale = "en") -> str:
        values = {
            name: value.say(locale) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return catalog(locale).get(self.text, self.text).format_map(values)


def msg(text: str, /, **values: str | int | float | Message) -> Message:
    """`text` is an English literal with `{name}` fields; the tests look for its translation."""
    return Message(text, values)


def verbatim(text: str) -> Message:
    """Somebody else's words, which are neither translated nor searched for fields."""
    return Message("{text}", {"text": text})


@cache
def catalog(locale: Locale) -> dict[str, str]:
    if locale == "en":
        return {}
    import polib

    files = sorted((TRANSLATIONS / locale).glob("*.po"))
    return {entry.msgid: entry.msgstr for file in files for entry in polib.pofile(file) if entry.msgstr}
