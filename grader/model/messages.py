"""Text for students and TAs, stored untranslated and put into a language only when shown."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Literal

import msgspec

from grader.resources import DATA

Locale = Literal["en", "ko"]
TRANSLATIONS = DATA / "reports" / "translations"


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    values: dict[str, str | int | float | Message] = {}
    names: dict[str, str] = {}  # a course's own, for those between backticks

    def say(self, locale: Locale = "en") -> str:
        values = {
            name: value.say(locale) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        text = catalog(locale).get(self.text, self.text).format_map(values)
        return renamed(text, self.names) if self.names else text


def renamed(text: str, names: Mapping[str, str], code_span: str = "`[^`]*`") -> str:
    def in_code(code: re.Match[str]) -> str:
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), code[0])

    return re.sub(code_span, in_code, text)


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
