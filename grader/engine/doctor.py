"""What `grade doctor` tries. Each check does the real thing, and says how to mend what fails."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.cache import cache_folder
from grader.languages.base import BuildSettings, Driver, Language, MissingToolchain
from grader.languages.cpp.language import Cpp
from grader.languages.registry import LANGUAGES
from grader.model.errors import GraderError, UsageError
from grader.model.messages import Message, msg, verbatim
from grader.sandbox.base import Limits, Sandbox
from grader.sandbox.choose import CONFINING, best_sandbox, obstacle
from grader.sandbox.limits import MB
from grader.sandbox.scratch import scratch_folder
from grader.sandbox.unconfined import Unconfined

ENOUGH_FREE_MB = 500
GREETINGS = {
    ".cpp": '#include <cstdio>\nint main() { std::puts("hello"); }\n',
    ".py": 'print("hello")\n',
    ".js": 'console.log("hello");\n',
    ".java": 'public class Main { public static void main(String[] a) { System.out.println("hello"); } }\n',
}
OVERRUN = "int main(int count, char**) {\n    return (new int[1])[count];\n}\n"


@dataclass(frozen=True)
class Check:
    state: Literal["ok", "note", "FAILED"]  # grading goes on despite a note
    subject: str
    found: Message
    remedy: Message | None = None


def checkup(compiler: Path | None) -> Iterator[Check]:
    folders = [_cache_check(), _temporary_check()]
    yield from folders
    if any(check.state == "FAILED" for check in folders):
        return  # everything else would fail for the same cause
    yield from map(_sandbox_check, CONFINING)
    sandbox = best_sandbox()
    if sandbox:
        yield Check("ok", "sandbox", msg("Grading will use {name}.", name=sandbox.name))
    else:
        remedy = msg(
            "Mend one of the two above, and leave DECKGRADER_SANDBOX unset. Until then `grade check` "
            "runs your own code unconfined, and `grade batch` needs --no-sandbox."
        )
        yield Check("FAILED", "sandbox", msg("No sandbox is in use."), remedy)
    for kind in LANGUAGES.values():
        language = kind(sandbox or Unconfined(), BuildSettings(), compiler)
        yield (check := _language_check(language))
        if isinstance(language, Cpp) and check.state == "ok":
            yield from (_gxx48_check(language), _sanitizer_check(language), _gold_check(language))


def _cache_check() -> Check:
    remedy = msg("Set XDG_CACHE_HOME to a folder of yours that has room.")
    return _folder_check("cache", cache_folder(), remedy)


def _temporary_check() -> Check:
    folder = Path(tempfile.gettempdir())
    remedy = msg("Set TMPDIR to a folder of yours that has room, and where programs may run.")
    if os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
        return Check("FAILED", "temporary", msg("{folder} is mounted noexec.", folder=str(folder)), remedy)
    return _folder_check("temporary", folder, remedy)


def _folder_check(subject: str, folder: Path, remedy: Message) -> Check:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        found = msg("{folder} can't be written: {cause}", folder=str(folder), cause=str(error.strerror))
        return Check("FAILED", subject, found, remedy)
    free = shutil.disk_usage(folder).free // MB
    found = msg("{folder} has {free} MB free.", folder=str(folder), free=f"{free:,}")
    return Check("ok", subject, found) if free >= ENOUGH_FREE_MB else Check("note", subject, found, remedy)


def _sandbox_check(sandbox: Sandbox) -> Check:
    cause = obstacle(sandbox)
    if cause is None:
        return Check("ok", sandbox.name, msg("It starts."))
    if sys.platform != "linux":
        remedy = msg("Grade a class on Linux; a virtual machine will do.")
    elif sandbox.name == "landlock":
        remedy = msg(
            "Use Linux 5.13 or later with landlock in the boot option lsm=, and Docker 23 or later if any."
        )
    elif shutil.which("bwrap") is None:
        remedy = msg("Install the package bubblewrap. It is not needed where Landlock starts.")
    else:
        remedy = msg(
            "It needs user namespaces, which containers and Ubuntu 24.04 withhold; docs/sandbox.md says "
            "how to grant them. It is not needed where Landlock starts."
        )
    return Check("note", sandbox.name, msg("It does not start: {cause}", cause=cause), remedy)


def _language_check(language: Language) -> Check:
    try:
        toolchain = language.toolchain()
        fault = _greeting_fault(language)
    except MissingToolchain as missing:
        return Check("note", language.name, missing.message)
    except UsageError as error:
        return Check("FAILED", language.name, verbatim(str(error)))
    except (GraderError, OSError) as error:
        fault = str(error)
    if fault is None:
        return Check("ok", language.name, verbatim(toolchain))
    found = msg("A small program does not build and run: {cause}", cause=" ".join(fault.split())[:400])
    remedy = msg(
        "Try again with DECKGRADER_SANDBOX=none. If that works, the toolchain needs files outside its "
        "own folders: use the real program, not a wrapper. If not, reinstall it."
    )
    return Check("FAILED", language.name, found, remedy)


def _greeting_fault(language: Language) -> str | None:
    sources = {f"Main{suffix}": text for suffix, text in GREETINGS.items() if suffix in language.suffixes}
    if not sources:
        return None
    with scratch_folder() as folder:
        build = language.build(sources, Driver(), folder)
        if build.program is None:
            return build.log.output
        outcome = language.sandbox.run(build.program.command(Limits()))
    if outcome.stdout == b"hello\n":
        return None
    return f"{outcome.ending} {outcome.code} {outcome.stderr.decode(errors='replace')}"


def _gxx48_check(cpp: Cpp) -> Check:
    if cpp.chosen.is_gxx48:
        return Check("ok", "g++ 4.8", verbatim(cpp.chosen.path))
    remedy = msg("To use the real one, get it as docs/compilers.md says and name it with --compiler.")
    return Check("note", "g++ 4.8", msg("{path} stands in for it.", path=cpp.chosen.path), remedy)


def _sanitizer_check(cpp: Cpp) -> Check:
    sources = {"main.cpp": OVERRUN}
    with scratch_folder() as folder:
        program = cpp.build_for_debugging(sources, Driver(), folder)
        report = cpp.sandbox.run(program.command(Limits())).stderr if program else b""
    crash = cpp.read_crash(report.decode(errors="replace"), sources)
    if crash and crash.place:
        return Check("ok", "sanitizers", msg("Reports will give the line of a C++ crash."))
    remedy = msg("Install a recent g++ with its libasan and libubsan.")
    return Check("note", "sanitizers", msg("Reports can't give the line of a C++ crash."), remedy)


def _gold_check(cpp: Cpp) -> Check:
    if "-fuse-ld=gold" in cpp.chosen.link_flags:
        return Check("ok", "gold", msg("The faster linker is in use."))
    remedy = msg("Install the package that holds ld.gold: binutils-gold, or binutils.")
    return Check("note", "gold", msg("Linking is slower without it. Grades are the same."), remedy)
