"""Supplies, from the starter, the functions that a failed build lacked."""

import re
from collections.abc import Mapping

from grader.languages.base import Completion
from grader.languages.c_syntax import code_only, functions, with_member
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.model.result import BuildLog

_UNDEFINED = re.compile(
    r"undefined reference to [`']([\w:]+)[(\[']|^ +\"([\w:]+)\(.*\", referenced from", re.M
)
_UNDECLARED = re.compile(r"no member named '(\w+)'|'(\w+)' was not declared|undeclared identifier '(\w+)'")


def completed(
    sources: Mapping[str, str],
    starter: Mapping[str, str],
    log: BuildLog,
    suffixes: tuple[str, ...] = UNIT_SUFFIXES,
) -> Completion:
    undefined, undeclared = (
        {match[match.lastindex or 0] for match in pattern.finditer(log.output)}
        for pattern in (_UNDEFINED, _UNDECLARED)
    )
    changed, supplied = dict(sources), []
    for file, text in starter.items():
        if file not in sources or not file.endswith(suffixes):
            continue
        code = code_only(text)
        # The starter's functions may rely on these.
        preamble = "\n".join(re.findall(r"(?m)^(?:#include <.*|using .*)", text))
        for function in functions(code):
            owner, _, name = function.name.rpartition("::")
            if name in undeclared:
                head = " ".join(code[function.start : function.body].split())
                _declare(head.replace(function.name, name) + ";", owner, name, changed, starter)
            if name != "main" and (function.name in undefined or name in undeclared):
                changed[file] += f"\n{preamble}\n{text[function.start : function.end]}\n"
                supplied.append(name)
    return Completion(changed, tuple(supplied))


def _declare(
    declaration: str, owner: str, name: str, sources: dict[str, str], starter: Mapping[str, str]
) -> None:
    """In the student's copy of the header that declared it."""
    for file, text in starter.items():
        if (
            file in sources
            and not file.endswith((*UNIT_SUFFIXES, ".c"))
            and re.search(rf"\b{name}\s*\(", code_only(text))
        ):
            header = sources[file]
            sources[file] = (
                with_member(header, owner, f"public: {declaration}")
                if owner
                else f"{header}\n{declaration}\n"
            )
