"""What `grade doctor` tries. Each check does the real thing, and says how to mend what fails."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from grader.cache import cache_folder
from grader.engine.grading import Grader
from grader.languages.base import Driver, Health, Language, MissingToolchain
from grader.languages.frameworks import Framework
from grader.languages.registry import LANGUAGES, BuildBlock, toolchain_message
from grader.model.errors import GraderError, UsageError
from grader.model.messages import Message, msg, verbatim
from grader.rubric.loading import load_rubric
from grader.sandbox.base import Limits, Sandbox
from grader.sandbox.choose import CONFINING, best_sandbox, startup_error
from grader.sandbox.limits import MB
from grader.sandbox.scratch import scratch_folder
from grader.sandbox.supervisor import LISTENER_TAKEN
from grader.sandbox.unconfined import Unconfined

ENOUGH_FREE_MB = 500
BUILT_IN_WITH_DRIVERS = ("seven_poker", "card_judge", "draw_poker")


def examine_machine(compiler: Path | None) -> Iterator[Health]:
    folders = [_cache_check(), _temporary_check()]
    yield from folders
    if any(check.state == "FAILED" for check in folders):
        return  # everything else would fail for the same cause
    yield from map(_sandbox_check, CONFINING)
    sandbox = best_sandbox()
    if sandbox:
        yield Health("ok", "sandbox", msg("Grading will use {name}.", name=sandbox.name))
    else:
        remedy = msg(
            "Mend one of the two above, and leave DECKGRADER_SANDBOX unset. Until then `grade check` "
            "runs your own code unconfined, and `grade batch` needs --no-sandbox."
        )
        yield Health("FAILED", "sandbox", msg("No sandbox is in use."), remedy)
    for kind in LANGUAGES.values():
        language = kind(sandbox or Unconfined(), BuildBlock(), compiler)
        yield (check := _language_check(language))
        if check.state == "ok":
            yield from language.self_test()
    frameworks = (framework for kind in LANGUAGES.values() for framework in kind.test_frameworks())
    yield from map(_framework_check, dict.fromkeys(frameworks))


def _framework_check(framework: type[Framework]) -> Health:
    try:
        return Health("ok", framework.name, verbatim(framework().version()))
    except MissingToolchain as missing:
        return Health("note", framework.name, missing.message, msg("Only unit tests written for it need it."))


def _cache_check() -> Health:
    remedy = msg("Set XDG_CACHE_HOME to a folder of yours that has room.")
    return _folder_check("cache", cache_folder(), remedy)


def _temporary_check() -> Health:
    folder = Path(tempfile.gettempdir())
    remedy = msg("Set TMPDIR to a folder of yours that has room, and where programs may run.")
    if os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0):
        return Health("FAILED", "temporary", msg("{folder} is mounted noexec.", folder=str(folder)), remedy)
    return _folder_check("temporary", folder, remedy)


def _folder_check(subject: str, folder: Path, remedy: Message) -> Health:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        found = msg("{folder} can't be written: {cause}", folder=str(folder), cause=str(error.strerror))
        return Health("FAILED", subject, found, remedy)
    free = shutil.disk_usage(folder).free // MB
    found = msg("{folder} has {free} MB free.", folder=str(folder), free=f"{free:,}")
    return Health("ok", subject, found) if free >= ENOUGH_FREE_MB else Health("note", subject, found, remedy)


def _sandbox_check(sandbox: Sandbox) -> Health:
    cause = startup_error(sandbox)
    if cause is None:
        return Health("ok", sandbox.name, msg("It starts."))
    if sys.platform != "linux":
        remedy = msg("Grade a class on Linux; a virtual machine will do.")
    elif LISTENER_TAKEN in cause:
        remedy = msg(
            "WSL2 with mirrored networking does this. Install the package bubblewrap, which needs no "
            "listener, or set networkingMode=NAT in .wslconfig."
        )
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
    return Health("note", sandbox.name, msg("It does not start: {cause}", cause=cause), remedy)


def _language_check(language: Language) -> Health:
    try:
        toolchain = language.toolchain()
        fault = _greeting_fault(language) or _starter_fault(language)
    except MissingToolchain as missing:
        return Health("note", language.name, missing.message)
    except UsageError as error:
        return Health("FAILED", language.name, verbatim(str(error)))
    except (GraderError, OSError) as error:
        fault = str(error)
    if fault is None:
        return Health("ok", language.name, toolchain_message(toolchain))
    found = msg(
        "A small program or a starter does not build and run: {cause}", cause=" ".join(fault.split())[:400]
    )
    remedy = msg(
        "Try again with DECKGRADER_SANDBOX=none. If that works, the toolchain needs files outside its "
        "own folders: use the real program, not a wrapper. If not, reinstall it."
    )
    return Health("FAILED", language.name, found, remedy)


def _greeting_fault(language: Language) -> str | None:
    sources = {language.main_file: language.hello_program}
    with scratch_folder() as folder:
        build = language.build(sources, Driver(), folder)
        if build.program is None:
            return build.log.output
        outcome = language.sandbox.run(build.program.command(Limits()))
    if outcome.stdout == b"hello\n":
        return None
    return f"{outcome.ending} {outcome.code} {outcome.stderr.decode(errors='replace')}"


def _starter_fault(language: Language) -> str | None:
    """A driver, its cache and a precompiled header can each fail where a lone file builds."""
    rubrics = map(load_rubric, BUILT_IN_WITH_DRIVERS)
    if not (rubric := next((each for each in rubrics if language.name in each.languages), None)):
        return None
    grader = Grader(rubric, language.sandbox, language.compiler)
    with grader.built(grader.assignment, language.name, grader.assignment.starter(language.name)) as (
        build,
        _,
    ):
        return None if build.program else build.log.first_error()
