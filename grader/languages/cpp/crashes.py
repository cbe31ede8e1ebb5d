"""The sanitizers: how to build with them, and how to read their reports."""

import re
from collections.abc import Mapping
from pathlib import Path

from grader.cache import built_once
from grader.languages.base import Crash, Driver, Health, Language, MemoryFault, shipped
from grader.languages.cpp.compiler import Compiler
from grader.languages.scripts import MAX_FRAMES, ending_of, own_file
from grader.languages.tools import Tools, shortened, write_files
from grader.model.findings import Place
from grader.model.messages import msg, nmsg
from grader.sandbox.base import Limits, Sandbox
from grader.sandbox.scratch import scratch_folder

# Only the checks whose faults crash a program. Others would stop it short of the crash in question.
SANITIZERS = "-fsanitize=address,bounds,null,integer-divide-by-zero"
FLAGS = (SANITIZERS, "-fno-sanitize-recover=all", "-g", "-D_GLIBCXX_ASSERTIONS")
ENVIRONMENT = {
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigill=1:alloc_dealloc_mismatch=0:print_legend=0"
    # A driver may add to a vector without telling libc++'s annotations.
    ":quarantine_size_mb=16:verify_asan_link_order=0:detect_container_overflow=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
# Frames stay on the real stack, where the leak check looks. What a rubric's rule does not forbid goes on.
MEMORY_ENVIRONMENT = {
    "ASAN_OPTIONS": ENVIRONMENT["ASAN_OPTIONS"] + ":detect_stack_use_after_return=0"
    ":new_delete_type_mismatch=0:allocator_may_return_null=1:detect_odr_violation=0:detect_container_overflow=1",
    "DECKGRADER_LEAKS": "1",
}

_LEAKS = re.compile(r"ERROR: LeakSanitizer: (\d{1,12}) blocks, (\d{1,20}) bytes")
_OVERRUN = re.compile(r"(?:over|under)flow$|^SEGV$|^negative-size-param$|^unknown-crash$")
_FRAME = re.compile(
    r"^ *#\d+ 0x\w+ in (?P<function>.*?) (?P<file>/.*?|\S+?):(?P<line>\d+)(?::\d+)?$", re.MULTILINE
)
_UNDEFINED = re.compile(r"^(?P<file>[^:\n]+):(?P<line>\d+):\d+: runtime error: (?P<cause>.*)", re.MULTILINE)
_THROWN = re.compile(r"terminate called after throwing an instance of '(.*)'(?:\n +what\(\): +(.*))?")
_ASSERTION = re.compile(r"Assertion [`'](.*)' failed")
_ADDRESS = re.compile(r"ERROR: AddressSanitizer: (?:attempting )?([\w-]+)")
_CAUSES = {
    "SEGV": "invalid memory access",
    "ABRT": "abort() was called",
    "FPE": "division by zero",
    "stack-overflow": "stack overflow (endless recursion, or a huge local array)",
    "heap-buffer-overflow": "access outside an allocated array or a vector",
    "stack-buffer-overflow": "access outside a local array",
    "global-buffer-overflow": "access outside a global array",
    "heap-use-after-free": "use of memory that was freed (after delete, or after its vector grew)",
    "double-free": "memory freed twice",
}


def read_crash(report: str, sources: Mapping[str, str]) -> Crash | None:
    report = ending_of(report)
    cause = _cause(report)
    if cause is None:
        return None
    # Later stacks say where the memory was allocated and freed.
    frames = next(iter(_stacks(report, sources)), [])
    place = frames[0][0] if frames else None
    if not place and (match := _UNDEFINED.search(report)) and (file := _own_file(match["file"], sources)):
        place = Place(file, int(match["line"]))
    lines = dict.fromkeys(f"  {at.file}:{at.line} in {function}" for at, function in frames)
    return Crash(cause, shortened("\n".join([cause, *list(lines)[:MAX_FRAMES]])), place)


def read_memory_fault(report: str, sources: Mapping[str, str]) -> MemoryFault | None:
    report = ending_of(report)
    places = [frames[0][0] if frames else None for frames in _stacks(report, sources)]
    if leaks := _LEAKS.search(report):
        message = nmsg(
            "Memory that is allocated here is never freed. In all, {count} block of {size} bytes is lost.",
            "Memory that is allocated here is never freed. In all, {count} blocks of {size} bytes are lost.",
            count=int(leaks[1]),
            size=int(leaks[2]),
        )
        return next((MemoryFault(message, place) for place in places if place), None)
    crash = read_crash(report, sources)
    if not (crash and crash.place):
        return None
    kind = address[1] if (address := _ADDRESS.search(report)) else ""
    freed_at = next((f"{place.file}:{place.line}" for place in places[1:2] if place), "")
    if kind in ("heap-use-after-free", "double-free") and freed_at:
        message = (
            msg("This frees memory that was already freed at {place}.", place=freed_at)
            if kind == "double-free"
            else msg("This uses memory that was freed at {place}.", place=freed_at)
        )
    elif "use-after" in kind or kind in ("double-free", "bad-free"):
        message = msg("This uses or frees memory that is gone, or that was never allocated.")
    elif index := re.match(r"index (-?\d+) out of bounds for type '[^[]*\[(\d+)\]", crash.cause):
        message = msg(
            "Index {index} is outside this array, whose {size} elements are numbered 0 to {last}.",
            index=int(index[1]),
            size=int(index[2]),
            last=int(index[2]) - 1,
        )
    elif (_OVERRUN.search(kind) and kind != "stack-overflow") or re.match("index |front", crash.cause):
        message = msg("This reads or writes outside an array or a vector.")
    else:
        return None
    return MemoryFault(message, crash.place)


def leak_check(sandbox: Sandbox, compiler: Compiler) -> Path:
    """The folder of its object."""
    files = shipped("cpp/leak_check")

    def build(folder: Path) -> None:
        write_files(folder, files)
        step = [compiler.path, "-xc", "-std=gnu11", "-O2", "-c", *files]
        Tools(sandbox, compiler.readable, compiler.environment).run([step], folder).insist("the leak check")

    return built_once("leak-check", repr((compiler.identity, files)), build)


def _stacks(report: str, sources: Mapping[str, str]) -> list[list[tuple[Place, str]]]:
    """The student's frames of each, with their functions."""
    return [
        [
            (Place(file, int(frame["line"])), frame["function"])
            for frame in _FRAME.finditer(stack)
            if (file := _own_file(frame["file"], sources))
        ]
        for stack in re.split(r"(?m)^(?= *#0 )", report)[1:]
    ]


def health(language: Language) -> Health:
    sources = {"main.cpp": "int main(int count, char**) {\n    return (new int[1])[count];\n}\n"}
    with scratch_folder() as folder:
        program = language.build_for_debugging(sources, Driver(), folder)
        report = language.sandbox.run(program.command(Limits())).stderr if program else b""
    crash = read_crash(report.decode(errors="replace"), sources)
    if crash and crash.place:
        return Health("ok", "sanitizers", msg("Reports will give the line of a C++ crash."))
    remedy = msg("Install a recent g++ with its libasan and libubsan.")
    return Health("note", "sanitizers", msg("Reports can't give the line of a C++ crash."), remedy)


def _cause(report: str) -> str | None:
    if match := _UNDEFINED.search(report):
        return match["cause"][:300]
    if match := _THROWN.search(report):
        return ": ".join(filter(None, (f"uncaught exception {match[1]}", match[2])))[:300]
    if match := _ASSERTION.search(report):
        if "size()" in match[1] and "__" in match[1]:
            return "index outside a vector or string"
        if "this->empty()" in match[1] or match[1] == "!empty()":
            return "front(), back() or pop_back() on an empty container"
        return f"assertion failed: {match[1]}"[:300]
    if match := _ADDRESS.search(report):
        return _CAUSES.get(match[1], match[1])
    return None


def _own_file(path: str, sources: Mapping[str, str]) -> str | None:
    return None if "/c++/" in path else own_file(path, sources)
