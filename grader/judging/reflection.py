"""Finds source code that may reach past the kit: reflection, or a name of the driver's."""

import re
from collections.abc import Iterator, Mapping

from grader.languages.syntax import Syntax
from grader.model.findings import Flag, Place
from grader.model.messages import msg

DRIVER_NAMES = r"\w*(?i:deckgrader)\w*"


def reflection_flags(
    sources: Mapping[str, str], starter: Mapping[str, str], syntax: Syntax
) -> Iterator[Flag]:
    """A pattern proves nothing, so it only asks a person to look. There is one flag a file."""
    given = {line.strip() for text in starter.values() for line in text.split("\n")}
    for file, text in sources.items():
        for match in re.finditer(f"{DRIVER_NAMES}|{syntax.reflection}", text, re.MULTILINE):
            line = text.count("\n", 0, match.start())
            if text.split("\n")[line].strip() not in given and not _is_comment(match, syntax):
                yield reaches_past_kit(match[0], Place(file, line + 1))
                break


def reaches_past_kit(code: str, place: Place) -> Flag:
    message = msg("`{code}` may reach past the kit's interface.", code=code.strip())
    return Flag("review", "prying", message, place)


def _is_comment(match: re.Match[str], syntax: Syntax) -> bool:
    """Strings count as code, since a name can be looked up by one."""
    code = syntax.code_only(match.string)
    in_a_string = len(re.findall("[\"']", code[: match.start()])) % 2
    return not (in_a_string or code[match.start() : match.end()].strip())
