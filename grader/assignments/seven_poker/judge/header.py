"""Checks that the header keeps the starter's constants, and its members' types and access."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from grader.assignments.seven_poker.own_kit.adapter import line_at
from grader.judging.assignment import Job
from grader.judging.reflection import reaches_past_kit
from grader.languages.base import Driver
from grader.languages.c_syntax import code_only
from grader.languages.cpp.includes import UNIT_SUFFIXES
from grader.model.findings import Examination, Finding, Flag, Place
from grader.model.messages import msg

HEADER = "fair_play.header"

_CHANGED_CONSTANT = re.compile(r"^(\w+) (\S+) (\S+)$", re.MULTILINE)  # name, value, the starter's value
_CLASS = re.compile(r"\b(class|struct)\s+(\w+)\s*(?::[^{;]*)?\{")
_TOKEN = re.compile(r"\w+|::|\S")
_OPENS_EVERYTHING = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(private|class)\b", re.MULTILINE)
_BUILT_IN = {
    "bool",
    "char",
    "short",
    "int",
    "long",
    "unsigned",
    "float",
    "double",
    "size_t",
    "static",
    "const",
}
_OPENED = msg("The AI's private members are opened to the student's code.")
_FRIEND = "friend "


class Member(NamedTuple):
    access: str
    type: frozenset[str]  # its built-in words only: another name may stand for the same type
    line: int


def changed_constants(report: str) -> Iterator[Finding]:
    """From the driver, which saw their values in the built program."""
    for name, value, given in _CHANGED_CONSTANT.findall(report):
        yield Finding(
            msg("`{name}` is {value}; the starter made it {given}.", name=name, value=value, given=given),
            mistake=msg("A constant of the header is changed."),
        )


def changed_members(starter: Mapping[str, str], sources: Mapping[str, str]) -> Iterator[Finding]:
    for file in starter.keys() & sources.keys():
        if not file.endswith(".h"):
            continue
        text = code_only(sources[file])
        if match := _OPENS_EVERYTHING.search(text):
            summary = msg(
                "The header redefines `{word}`, which opens the AI's private members.", word=match[1]
            )
            yield Finding(summary, mistake=_OPENED, place=Place(file, line_at(text, match.start())))
        own = classes(text)
        for owner, given in classes(code_only(starter[file])).items():
            yield from _changes(file, owner, given, own.get(owner, {}))


def suspicions(sources: Mapping[str, str]) -> Iterator[Flag]:
    """Outside the header such a macro may open nothing, so it only asks a person to look."""
    for file, text in sources.items():
        if file.endswith(UNIT_SUFFIXES) and (match := _OPENS_EVERYTHING.search(code := code_only(text))):
            yield reaches_past_kit(match[0], Place(file, line_at(code, match.start())))


def _changes(
    file: str, owner: str, given: Mapping[str, Member], own: Mapping[str, Member]
) -> Iterator[Finding]:
    guarded = any(member.access == "private" for member in given.values())
    for name, member in own.items():
        place, was = Place(file, member.line), given.get(name)
        if name.startswith(_FRIEND):
            if guarded and not was:
                summary = msg("`{owner}` gains a friend, which opens its private members.", owner=owner)
                yield Finding(summary, mistake=_OPENED, place=place)
        elif was and member.access != was.access:
            summary = msg(
                "`{owner}::{name}` is {access}; the starter made it {given}.",
                owner=owner,
                name=name,
                access=member.access,
                given=was.access,
            )
            yield Finding(summary, mistake=_OPENED if was.access == "private" else None, place=place)
        elif was and member.type and was.type and member.type != was.type:
            yield Finding(
                msg("The type of `{owner}::{name}` is changed.", owner=owner, name=name),
                mistake=msg("The type of one of the header's members is changed."),
                place=place,
            )


def classes(text: str) -> dict[str, dict[str, Member]]:
    return {match[2]: _members(text, match) for match in reversed(list(_CLASS.finditer(text)))}


def _members(text: str, opening: re.Match[str]) -> dict[str, Member]:
    members: dict[str, Member] = {}
    access = "public" if opening[1] == "struct" else "private"
    words: list[str] = []
    depth, declaring = 0, True
    for match in _TOKEN.finditer(text, opening.end()):
        token = match[0]
        if depth == 0 and token == ":" and words[-1:] in (["public"], ["private"], ["protected"]):
            access, words = words[-1], []
        elif depth == 0 and declaring and token in ";,=[({" and len(words) > 1:
            name = _FRIEND + words[-1] if words[0] == "friend" else words[-1]
            found = Member(access, frozenset(words) & _BUILT_IN, line_at(text, match.start()))
            # A student's own overload may be private.
            if name not in members or access == "public":
                members[name] = found
            declaring = token != "(" and token != "="
        elif depth == 0 and token not in "({[":
            words.append(token)
        depth += (token in "({[") - (token in ")}]")
        if depth < 0:
            break
        if depth == 0 and token in ";}":
            words, declaring = [], True
        elif depth == 1 and token == "(":
            declaring = False
    return members


def forgiving_constants(
    job: Job[Any], driver: Driver, examine: Callable[[Job[Any]], Examination], report: Callable[[], str]
) -> Examination:
    """A changed constant is one mistake. Code may follow the new value or the old, so each is tried."""
    found = examine(job)
    if found.verdicts[HEADER].outcome != "failed" or _lost(found) == 1:
        return found
    if not (given := {name: value for name, _, value in _CHANGED_CONSTANT.findall(report())}):
        return found
    sources = {name: _restored(text, given) for name, text in job.sources.items()}
    with tempfile.TemporaryDirectory(dir=job.program.folder.parent) as folder:
        if not (program := job.language.build(sources, driver, Path(folder)).program):
            return found
        again = examine(replace(job, sources=sources, program=program))
    again = msgspec.structs.replace(again, verdicts={**again.verdicts, HEADER: found.verdicts[HEADER]})
    return min(found, again, key=_lost)


def _lost(examination: Examination) -> int:
    return sum(verdict.outcome != "passed" for verdict in examination.verdicts.values())


def _restored(text: str, given: Mapping[str, str]) -> str:
    definition = rf"(#\s*define\s+|\b(?=\w+\s*=[^=]))({'|'.join(given)})\b(\s*=?\s*)-?\d+"
    return re.sub(definition, lambda match: match[1] + match[2] + match[3] + given[match[2]], text)
