"""Whether a worker would judge just as the machine that runs `grade batch` does."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache

from grader.digests import digest_of, fingerprint
from grader.engine.course import check_starters
from grader.engine.work import Setup, grader_of
from grader.model.errors import UsageError
from grader.model.messages import msg
from grader.rubric.decks import built_in_deck_files
from grader.rubric.discovery import code_files
from grader.sandbox.choose import best_sandbox


@dataclass(frozen=True)
class Equipment:
    """What a verdict depends on that can't be sent along with a task."""

    assignment: str  # a digest, since a plugin may be installed in another version
    toolchains: tuple[tuple[str, str | None], ...]


@lru_cache(maxsize=1)
def equipment(setup: Setup) -> Equipment:
    grader = grader_of(setup)
    files = (code_files(grader.rubric.assignment), built_in_deck_files(grader.rubric))
    toolchains = tuple((language, grader.toolchain(language)) for language in grader.files)
    return Equipment(fingerprint([digest_of(each) for each in files]), toolchains)


@lru_cache(maxsize=4)
def fitted(setup: Setup, wanted: Equipment, run: str) -> Setup:
    """The setup with this machine's sandbox and compiler. Raises `UsageError` if they will not do.

    Each `run` is checked afresh, as a worker may outlive an upgrade of its machine.
    """
    if (sandbox := best_sandbox()) is None:
        raise UsageError(msg("no sandbox starts there; run `grade doctor` on it"))
    own = replace(
        setup,
        key=fingerprint([setup.key, run]),
        sandbox=sandbox.hiding(*setup.sandbox.hidden),
        compiler=setup.compiler if setup.compiler and os.path.exists(setup.compiler) else None,
    )
    grader, found = grader_of(own), equipment(own)
    if found.assignment != wanted.assignment:
        raise UsageError(
            msg("it has another version of the assignment {assignment}", assignment=grader.rubric.assignment)
        )
    for (language, has), (_, needs) in zip(found.toolchains, wanted.toolchains, strict=True):
        if has != needs:
            raise UsageError(
                msg(
                    "for {language} it has {has}, and this machine has {needs}",
                    language=language,
                    has=has or msg("nothing"),
                    needs=needs or msg("nothing"),
                )
            )
    # A broken machine fails quickly, and so would take most of the class.
    check_starters(grader)
    return own
