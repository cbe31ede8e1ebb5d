"""Finds overruns and reads of unset variables. docs/developers/languages.md gives the method.

Each local number or bool that is declared without a value gets a marker that holds its number.
`memory_checks/` logs where a marker is used, and where the sanitizers see an overrun.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grader.cache import built_once
from grader.languages.base import MemoryChecker, MemoryFault, Program, shipped
from grader.languages.c_syntax import code_only, functions, without_nested
from grader.languages.cpp.building import PROGRAM, Builder
from grader.languages.scripts import own_file
from grader.languages.tools import cached_files
from grader.model.findings import Place
from grader.model.messages import Message, joined, msg

MOST_VARIABLES = 160  # a bool's spare values, below the bytes that other memory is filled with
MOST_LOG_BYTES = 1 << 20
MOST_STACKS = 500
MOST_PLACES = 8
FIRST_TO_FILL = 12  # the g++ that can fill the locals that get no marker, such as a struct's members
LOG = "deckgrader_memory.log"

_LINES = ("-gdwarf-4", "-g1")  # with version 5, addr2line can name the wrong file
_SANITIZERS = ("-fsanitize=address,bounds,bool", "-fsanitize-recover=all")
_FLAGS = (*_SANITIZERS, "-fsanitize-coverage=trace-cmp", "-ftrapv", *_LINES, "-w")
_LINK_FLAGS = ("-fsanitize=address", "-no-pie")
# Its own reports go unread, so they are made cheap. Crashes are left to the driver.
_ASAN_OPTIONS = (
    "halt_on_error=0:symbolize=0:print_legend=0:malloc_context_size=0:detect_leaks=0:handle_segv=0"
    ":handle_sigfpe=0:handle_sigbus=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0"
    ":quarantine_size_mb=4:verify_asan_link_order=0:detect_odr_violation=0"
)
_INTEGER = r"(?:(?:unsigned|signed|long|int|(?:std::)?size_t)\b\s*)+"
_DECLARATION = re.compile(
    rf"(?<=[;{{}}])\s*(?:{_INTEGER}|(?:bool|float|double)\b)(?!\s*(?:char|short|double)\b)([^;]*);"
)
_LOOP_COUNTER = re.compile(rf"\bfor\s*\(\s*({_INTEGER})(\w+)\s*(?=;)")
_LOCAL_CLASS = re.compile(r"\b(?:struct|class|union)\b[^;{}()=]*\{")
_LIBRARY_FRAME = re.compile(r"/c\+\+/|/deckgrader_(?:memory|containers)\.")
_ADDRESS_OF_ELEMENT = re.compile(r"[(,=]\s*&\s*\(?[\w.>-]+\[")


@dataclass(frozen=True)
class Variable:
    name: str
    place: Place
    is_array: bool


def checking(builder: Builder) -> Builder | None:
    """The builder with the checks added, if its compiler has them."""
    compiler = builder.compiler
    if compiler.family != "g++" or not compiler.addr2line:
        return None
    files = cached_files("cpp-memory-source", shipped("cpp/memory_checks"))

    def build(folder: Path) -> None:
        (folder / "main.cpp").write_text("int main(int count, char **) { return count > 1; }")
        steps: list[list[str | Path]] = [
            [compiler.path, "-O2", *_LINES, "-c", files / "deckgrader_memory.cpp", "-o", "checks.o"],
            [compiler.path, *_FLAGS, "-c", "main.cpp", "-o", "main"],
            [compiler.path, *_LINK_FLAGS, "main", "checks.o", "-o", PROGRAM],
        ]
        if (run := builder.run(steps, folder, [files])).ending != "exit":
            run.insist("the memory checker")

    support = built_once("cpp-memory", repr((compiler.identity, files, _FLAGS, _LINK_FLAGS)), build)
    if not (support / PROGRAM).exists():
        return None
    fill = ["-ftrivial-auto-var-init=pattern"] if int(compiler.version.split(".")[0]) >= FIRST_TO_FILL else []
    return replace(
        builder,
        student_flags=(
            *fill,
            *builder.student_flags,
            "-O0",
            *_FLAGS,
            "-include",
            str(files / "deckgrader_memory.h"),
        ),
        link_flags=(*_LINK_FLAGS, *builder.link_flags),
        support=(files, support),
    )


def marked(sources: Mapping[str, str]) -> tuple[dict[str, str], list[Variable]]:
    """The sources with a marker put in each unset variable. Every line keeps its number."""
    variables: list[Variable] = []
    changed = {}
    for file, text in sources.items():
        for offset, addition in sorted(_additions(file, code_only(text), variables), reverse=True):
            text = text[:offset] + addition + text[offset:]
        changed[file] = text
    return changed, variables


def _additions(file: str, code: str, variables: list[Variable]) -> Iterator[tuple[int, str]]:
    """What to insert at which offset. It adds to `variables` those that it marks."""

    def numbered(name: str, offset: int, is_array: bool = False) -> int:
        variables.append(Variable(name, Place(file, code.count("\n", 0, offset) + 1), is_array))
        return len(variables) - 1

    code = re.sub(r"(?m)^[ \t]*#(?:.*\\\n)*.*", lambda line: re.sub(".", " ", line[0]), code)
    for function in functions(code):
        if _LOCAL_CLASS.search(code, function.body, function.end):
            continue  # whose members look like variables
        names = set()
        for declaration in _DECLARATION.finditer(code, function.body, function.end):
            declarators = without_nested(declaration[1])
            for one in re.finditer(r"(?:^|(?<=,))\s*(\w+)\s*((?:\[\s*\]\s*)*)(?=,|$)", declarators):
                name, depth = one[1], one[2].count("[")
                if len(variables) < MOST_VARIABLES:
                    number = numbered(name, declaration.start(1) + one.start(1), depth > 0)
                    first = f"&{name}{'[0]' * depth}"
                    yield (
                        declaration.end(),
                        f" deckgrader_memory::mark_all({first}, sizeof {name}, {number});",
                    )
                    names.add(name)
        for loop in _LOOP_COUNTER.finditer(code, function.body, function.end):
            if len(variables) < MOST_VARIABLES:
                yield loop.end(), f" = deckgrader_memory::marker<{loop[1]}>({numbered(loop[2], loop.end())})"
        passed_on = re.compile(r"(?:\breturn\b|<<|(&\s*\w+\s*)?=)\s*(\w+)(?=\s*(?:;|<<))")
        for use in passed_on.finditer(code, function.body, function.end):
            if use[2] in names and not use[1]:  # binding a reference reads nothing
                yield from ((use.start(2), "deckgrader_memory::read("), (use.end(2), ")"))


class Checker(MemoryChecker):
    def __init__(
        self, program: Program, builder: Builder, sources: Mapping[str, str], variables: list[Variable]
    ) -> None:
        self._builder, self._sources, self._variables = builder, sources, variables
        self._log = program.folder / LOG
        program = replace(program, reserves_address_space=True)
        self.neutral = replace(program, env={"ASAN_OPTIONS": f"{_ASAN_OPTIONS}:malloc_fill_byte=0"})
        options = f"{_ASAN_OPTIONS}:malloc_fill_byte={0xA5}"
        self.logging = replace(
            program, env={"ASAN_OPTIONS": options, "DECKGRADER_MEMORY_LOG": str(self._log)}
        )

    def faults(self) -> list[MemoryFault]:
        entries = self._entries()
        places = self._places({address for _, _, stack in entries for address in stack})
        found: dict[Place, MemoryFault] = {}
        for kind, detail, stack in entries:
            place = self._students_place([places.get(address, "") for address in stack])
            if place and (fault := self._fault(kind, detail, place)):
                found.setdefault(fault.place, fault)
        alike = defaultdict(list)
        for fault in found.values():
            alike[fault.message.say()].append(fault)
        return [_merged(*faults) for faults in alike.values()]

    def _entries(self) -> list[tuple[str, str, list[int]]]:
        """The program could have written anything there."""
        try:
            with open(os.open(self._log, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
                text = file.read(MOST_LOG_BYTES).decode(errors="replace")
        except OSError:
            return []
        rows = re.findall(r"(?m)^(\w+)\t([^\t\n]{0,200})\t((?:[0-9a-f]{1,16} ){1,24})$", text)
        # Only the program's own addresses are low. Each is one past its call.
        return [
            (kind, detail, [int(word, 16) - 1 for word in words.split() if len(word) <= 8])
            for kind, detail, words in list(dict.fromkeys(rows))[:MOST_STACKS]
        ]

    def _places(self, addresses: set[int]) -> dict[int, str]:
        if not addresses:
            return {}
        step = [str(self._builder.compiler.addr2line), "-e", PROGRAM, *map(hex, addresses)]
        lines = self._builder.run([step], self.logging.folder).stdout.splitlines()
        return dict(zip(addresses, lines, strict=False))

    def _students_place(self, frames: list[str]) -> Place | None:
        """The first frame beyond the checks and the library, unless that is the driver's."""
        frame = next((each for each in frames if not _LIBRARY_FRAME.search(each)), "")
        located = re.match(r"(.*):(\d+)", frame)
        file = located and own_file(located[1], self._sources)
        return Place(file, int(located[2])) if located and file else None

    def _fault(self, kind: str, detail: str, place: Place) -> MemoryFault | None:
        if kind == "unset":
            known = detail.isdecimal() and int(detail) < len(self._variables)
            return _unset(self._variables[int(detail)], place) if known else None
        line = "".join(code_only(self._sources[place.file]).split("\n")[place.line - 1 : place.line])
        # `&cards[cards.size()]` only marks an end.
        if kind == "index" and _ADDRESS_OF_ELEMENT.search(line):
            return None
        message = _message(kind, detail)
        return MemoryFault(message, place) if message else None


def _merged(first: MemoryFault, *others: MemoryFault) -> MemoryFault:
    if not others:
        return first
    places = ", ".join(f"{each.place.file}:{each.place.line}" for each in others[:MOST_PLACES])
    return replace(first, message=joined((first.message, msg("Likewise at {places}.", places=places)), " "))


def _unset(variable: Variable, used_at: Place) -> MemoryFault:
    where = f"{used_at.file}:{used_at.line}"
    if variable.is_array:
        message = msg(
            "The array `{name}` is uninitialised: it is read at {where} before it is filled. A local array "
            "starts with whatever was in memory, not with zeros. Declare it with `= {{0}}`.",
            name=variable.name,
            where=where,
        )
    else:
        message = msg(
            "`{name}` is uninitialised: it is read at {where} before it is given a value. A local variable "
            "starts with whatever was in memory. Give it a value where it is declared.",
            name=variable.name,
            where=where,
        )
    return MemoryFault(message, variable.place)


def _message(kind: str, detail: str) -> Message | None:
    if kind == "unnamed":
        return msg(
            "A value that is read here is uninitialised. Look at the members used, and at memory from `new`."
        )
    if kind == "bounds" and (sized := re.fullmatch(r"(-?\d+) '[^[]*\[(\d+)\].*", detail)):
        return msg(
            "Index {index} is outside this array, whose {size} elements are numbered 0 to {last}.",
            index=int(sized[1]),
            size=int(sized[2]),
            last=int(sized[2]) - 1,
        )
    if kind == "index":
        return msg("An index here is outside its vector or string. It must be less than size().")
    if kind == "empty":
        return msg("front(), back() or pop_back() is used here on an empty container.")
    if re.search("use-after|double-free", detail):
        return msg("This uses memory that is gone: it was deleted, its vector grew, or its block ended.")
    if kind == "bounds" or re.search("(?:buffer|container)-(?:over|under)flow", detail):
        return msg("This reads or writes outside an array or a vector.")
    return None
