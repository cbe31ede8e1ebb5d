"""Student ids in the names of files."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

from grader.formats.file_names import is_safe_id
from grader.languages.registry import SOURCE_SUFFIXES
from grader.model.errors import UsageError
from grader.model.messages import msg

DEFAULT_ID_PATTERN = r"\d{7,10}"
_DATE = re.compile(r"20[0-4]\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_SUFFIXES = "|".join(re.escape(each[1:]) for each in sorted(SOURCE_SUFFIXES))
_ENDINGS = re.compile(rf"(?i)(\s*\(\d{{1,3}}\)|\.(tar(-\d+)?|t?gz|zip|7z|bz2|xz|rar|egg|alz|{_SUFFIXES}))+$")


def is_date(digits: str) -> bool:
    return bool(_DATE.fullmatch(digits))


def stand_in_id(name: str, key: str) -> str:
    """For a file with no id. No id starts with an underscore, and this holds no digit."""
    words = "-".join(re.findall(r"[^\W\d_]+", _ENDINGS.sub("", name)))[:30].strip("-")
    letters = "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(key.encode()).digest()[:8])
    return "-".join(filter(None, ("_unidentified", words, letters)))


class IdFinder:
    def __init__(self, pattern: str | None = None, known: Iterable[str] = ()) -> None:
        """A group named `id` in `pattern` marks the id within a longer match. `known` is the roster's."""
        try:
            self.pattern = re.compile(
                (pattern or DEFAULT_ID_PATTERN).removeprefix("^").removesuffix("$"), re.I
            )
        except re.error as error:
            raise UsageError(
                msg(
                    "id_pattern `{pattern}` is not a regular expression: {error}",
                    pattern=str(pattern),
                    error=str(error),
                )
            ) from None
        self.known = {student_id.casefold(): student_id for student_id in known}

    def ids_in(self, name: str) -> list[str]:
        name = _ENDINGS.sub("", unicodedata.normalize("NFKC", name[:300]))
        if name.casefold() in self.known:
            return [self.known[name.casefold()]]
        found = []
        for match in self.pattern.finditer(name):
            start, end = match.span("id" if "id" in self.pattern.groupindex else 0)
            text = name[start:end]
            whole = not _runs_on(name, start) and not _runs_on(name, end)
            dates_it = is_date(text) and text != name and text not in self.known
            if whole and not dates_it and is_safe_id(text):
                found.append(self.known.get(text.casefold(), text))
        # An id of another shape counts if the roster has it, unless it is as short as a copy's number.
        words = [word for word in re.findall(r"[a-z0-9]{3,}", name.casefold()) if word in self.known]
        return list(dict.fromkeys(found or [self.known[word] for word in words]))


def _runs_on(name: str, edge: int) -> bool:
    """Whether a match stops in the middle of a number or of a Latin word."""
    return edge > 0 and bool(re.fullmatch(r"\d\d|[A-Za-z]{2}", name[edge - 1 : edge + 1]))
