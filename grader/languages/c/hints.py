"""Says in plain words what the common failures of a C build mean."""

import re
from collections.abc import Iterator, Mapping, Sequence

from grader.languages.cpp import hints as shared
from grader.model.messages import Message, msg
from grader.model.result import Diagnostic

_DECLARED_IN = {
    "assert.h": "assert",
    "ctype.h": "toupper tolower isdigit isalpha isspace isupper islower isalnum",
    "float.h": "FLT_MAX FLT_MIN DBL_MAX DBL_MIN",
    "limits.h": "INT_MAX INT_MIN",
    "math.h": "sqrt pow floor ceil fabs round",
    "stdbool.h": "bool true false",
    "stdio.h": "printf scanf sprintf puts putchar getchar fgets fopen fclose "
    "fprintf FILE EOF stdin stdout stderr",
    "stdlib.h": "malloc calloc realloc free exit atoi abs rand srand qsort",
    "string.h": "strlen strcpy strncpy strcmp strcat memset memcpy",
}
_HEADER_OF = {name: header for header, names in _DECLARED_IN.items() for name in names.split()}
_UNKNOWN = re.compile(r"(?:implicit declaration of function|unknown type name) '(\w+)'|'(\w+)' undeclared")
_IN_BOTH_LANGUAGES = re.compile(r"No such file|stray '|expected (?:',' or )?';'|reference to 'main'")


def hints(errors: Sequence[Diagnostic], sources: Mapping[str, str]) -> list[Message]:
    found = [hint for error in errors for hint in list(_hints(error, sources))[:1]]
    return list({hint.say(): hint for hint in found}.values())[: shared.MAX_HINTS]


def header_for(error: str) -> str | None:
    """The standard header that declares the name which an error is about."""
    unknown = _UNKNOWN.search(error)
    return _HEADER_OF.get(unknown[unknown.lastindex or 0]) if unknown else None


def _hints(error: Diagnostic, sources: Mapping[str, str]) -> Iterator[Message]:
    unknown = _UNKNOWN.search(error.text)
    name = unknown[unknown.lastindex or 0] if unknown else ""
    if name in _HEADER_OF:
        yield msg("{name} needs `#include <{header}>`.", name=name, header=_HEADER_OF[name])
    if "implicit declaration" in error.text:
        yield msg(
            "{name} is called before it is declared. Check its spelling, or declare it above.", name=name
        )
    if "C++ style comments" in error.text:
        yield msg("C90 has no // comments. Write /* and */ around a comment.")
    if re.search("mixed declarations and code|loop initial declarations", error.text):
        yield msg(
            "In C90, variables are declared at the top of a block: not after a statement, nor in `for`."
        )
    if "variable length array" in error.text:
        yield msg("In C90 an array's size is a constant. Use #define, or malloc.")
    if function := re.fullmatch("undefined reference to '(?!main')(.*)'", error.text):
        yield msg(
            "{name} is used but never defined. Check its spelling, or write it.", name=function[1][:200]
        )
    if _IN_BOTH_LANGUAGES.search(error.text):
        yield from shared.hints([error], sources, standard="")
