"""What a rubric says of unit tests: their files, and which of them earn each item."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from grader.assignments.homework.rules import FileNames, Memory, ModelPath, Starter, Task, Withheld
from grader.judging.assignment import Deck


class ItemTests(Struct, frozen=True, kw_only=True, omit_defaults=True):
    tests: Annotated[
        tuple[str, ...], Meta(min_length=1, description="Names of tests, with * and ?, such as `test_mean*`.")
    ]
    about: str = ""
    memory: Memory = False


class UnitTestRules(Struct, frozen=True, kw_only=True, omit_defaults=True):
    task: Task = ""
    model: ModelPath = None
    files: FileNames = ()
    starter: Starter = None
    tests: Annotated[
        tuple[Path, ...],
        Meta(min_length=1, description="The tests' files and all that they need, or folders."),
    ]
    checks: Annotated[dict[str, ItemTests], Meta(description="Tests, by item id.")]
    withheld: Withheld = ()
    withheld_tests: Annotated[
        tuple[str, ...], Meta(description="The hidden checks' patterns. The grader sets this.")
    ] = ()


class UnitTestDeck(Deck, frozen=True, kw_only=True):
    """One test, for `grade play`."""

    item: str
    test: str
