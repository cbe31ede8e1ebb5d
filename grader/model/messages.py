"""Text for students and TAs, stored untranslated and put into a language only when shown."""

from __future__ import annotations

import gettext
import io
import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Literal, cast

import msgspec

from grader.resources import DATA

if TYPE_CHECKING:
    from babel.messages import Catalog

Locale = Literal["en", "ko"]
TRANSLATIONS = DATA / "reports" / "translations"


class Message(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    values: dict[str, str | int | float | Message] = {}
    names: dict[str, str] = {}  # a course's own, for those between backticks
    plural: str = ""  # the text for a `count` other than one

    def pattern(self, locale: Locale) -> str:
        """The translated text, with its fields still to be filled."""
        if self.plural:
            return _translations(locale).ngettext(self.text, self.plural, cast(int, self.values["count"]))
        return translated(self.text, locale)

    def say(self, locale: Locale = "en") -> str:
        values = {
            name: value.say(locale) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        text = self.pattern(locale).format_map(values)
        return renamed(text, self.names) if self.names else text

    def __str__(self) -> str:
        """In English, so that an exception can hold a message."""
        return self.say()


Text = str | Message  # a string is shown as it is


def say(text: Text, locale: Locale = "en") -> str:
    return text if isinstance(text, str) else text.say(locale)


def renamed(text: str, names: Mapping[str, str], code_span: str = "`[^`]*`") -> str:
    def in_code(code: re.Match[str]) -> str:
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), code[0])

    return re.sub(code_span, in_code, text)


def msg(text: str, /, **values: str | int | float | Message) -> Message:
    """`text` is an English literal with `{name}` fields; the tests look for its translation."""
    return Message(text, values)


def nmsg(singular: str, plural: str, /, *, count: int, **values: str | int | float | Message) -> Message:
    """A `msg` whose wording depends on its `{count}`."""
    return Message(singular, {"count": count, **values}, plural=plural)


def verbatim(text: str) -> Message:
    """Somebody else's words, which are neither translated nor searched for fields."""
    return Message("{text}", {"text": text})


def translatable(text: str) -> Message:
    """A title from a rubric. The built-in ones have translations; a course's own is shown as written."""
    return Message(text.replace("{", "{{").replace("}", "}}"))


def joined(parts: Iterable[Text], separator: str = "\n") -> Message:
    """One message of many, such as the lines of a transcript. Each is translated by itself."""
    values: dict[str, str | int | float | Message] = {f"p{index}": part for index, part in enumerate(parts)}
    return Message(separator.join(f"{{{name}}}" for name in values), values)


def translated(text: str, locale: Locale) -> str:
    # gettext answers the empty text with the catalog's header.
    return text and _translations(locale).gettext(text)


def catalog_of(locale: Locale) -> Catalog:
    """A language's `.po` files, which are split by subject, as one catalog."""
    from babel.messages import Catalog, pofile

    catalog = Catalog(locale, fuzzy=False)
    for path in sorted((TRANSLATIONS / locale).glob("*.po")):
        for entry in pofile.read_po(io.BytesIO(path.read_bytes()), locale):
            if entry.id and entry.string and all(entry.string):
                catalog[entry.id] = entry
    return catalog


@cache
def _translations(locale: Locale) -> gettext.NullTranslations:
    """Compiled in memory, so that an edited catalog needs no build step."""
    if locale == "en":
        return gettext.NullTranslations()
    from babel.messages import mofile

    compiled = io.BytesIO()
    mofile.write_mo(compiled, catalog_of(locale))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
