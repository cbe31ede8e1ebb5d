"""The sanitizers: how to build with them, and how to read their reports."""

import re
from collections.abc import Mapping

from grader.languages.base import Crash, Driver, Health, Language
from grader.languages.scripts import MAX_FRAMES, ending_of, own_file
from grader.languages.tools import shortened
from grader.model.findings import Place
from grader.model.messages import msg
from grader.sandbox.base import Limits
from grader.sandbox.scratch import scratch_folder

# Only the checks whose faults crash a program. Others would stop it short of the crash in question.
SANITIZERS = "-fsanitize=address,bounds,null,integer-divide-by-zero"
FLAGS = (SANITIZERS, "-fno-sanitize-recover=all", "-g", "-D_GLIBCXX_ASSERTIONS")
ENVIRONMENT = {
    "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1:handle_sigill=1:alloc_dealloc_mismatch=0:print_legend=0"
    ":quarantine_size_mb=16:verify_asan_link_order=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}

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
    first_stack = "".join(re.split(r"(?m)^(?= *#0 )", report)[1:2])
    frames = [
        (Place(file, int(frame["line"])), frame["function"])
        for frame in _FRAME.finditer(first_stack)
        if (file := _own_file(frame["file"], sources))
    ]
    place = frames[0][0] if frames else None
    if not place and (match := _UNDEFINED.search(report)) and (file := _own_file(match["file"], sources)):
        place = Place(file, int(match["line"]))
    lines = dict.fromkeys(f"  {at.file}:{at.line} in {function}" for at, function in frames)
    return Crash(cause, shortened("\n".join([cause, *list(lines)[:MAX_FRAMES]])), place)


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
