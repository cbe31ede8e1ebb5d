"""What a unit-test framework is asked: which tests a file declares, and how to build and run them.

Each has a runner in its language's `test_driver/`. The runner reads a key, and then a line for each test:
how many of its cases to leave out, a tab, and its selector. It runs as many as suits it, in that order, or
with `--one` a single case. Each event goes to standard output between two copies of the key, with \\x1f
between its fields.

    case NAME SECONDS           a case starts, after this much CPU time
    fail FILE LINE TEXT TRACE   outside a case: the test can't be loaded
    skip REASON
    end                         the case ran to its end
    gone CODE                   the case's own process ended; negative for a signal
    done                        the test has no more cases
"""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from grader.languages.base import BuildSettings, Driver, Extras, MissingToolchain
from grader.model.messages import Message, msg


@dataclass(frozen=True)
class UnitTest:
    """One test as its file declares it. One with parameters has a case for each."""

    file: str
    name: str  # as the framework prints it
    start: int
    end: int
    suite: str = ""  # the class or the fixture that it belongs to
    aliases: tuple[str, ...] = ()  # what else a rubric may call it
    is_disabled: bool = False
    filler: str = ""  # what must stand in its place if its suite has no other test left


class Helper(NamedTuple):
    """A definition that is needed only while something names it."""

    name: str
    start: int
    end: int


class Framework(Extras):
    name: ClassVar[str]
    # CPU time that a runner may take beside the tests' own.
    startup_seconds: ClassVar[float] = 0.1

    def __init__(
        self,
        files: Mapping[str, str] | None = None,
        handed_in: Sequence[str] = (),
        data: Mapping[str, Path] | None = None,
    ) -> None:
        """The course's source files, the names of the student's, and the course's other files."""
        self.files, self.handed_in, self.data = files or {}, handed_in, data or {}

    @classmethod
    @abstractmethod
    def is_used_by(cls, text: str) -> bool: ...

    @abstractmethod
    def tests(self, file: str) -> Iterator[UnitTest]: ...

    @abstractmethod
    def helpers(self, file: str) -> Iterator[Helper]: ...

    @abstractmethod
    def driver(self, files: Mapping[str, str]) -> Driver:
        """`files` are some of the course's, with tests cut out and every line in its place."""

    @abstractmethod
    def selector(self, test: UnitTest) -> str:
        """How the runner finds it."""

    def gist(self, failure: str) -> str:
        """The part of its message that a summary needs."""
        return failure

    def parameters(self, test: UnitTest) -> list[list[str]]:
        """For each of its cases, as far as they can be read: steps such as `n = 4`, written as in Python."""
        return [[]]

    def assertions(self, steps: Sequence[tuple[str, str]], raised: Sequence[str]) -> str | None:
        """A line for a test, from steps as in Python. Each gives a value, "" or `raises`: one of `raised`."""
        return None

    def is_own(self, file: str) -> bool:
        """Whether this is the course's copy of the framework itself."""
        return False

    def objection(self, settings: BuildSettings) -> Message | None:
        """Why it can't be built under the rubric's `build` block, with the fix."""
        return None

    def missing(self, package: str) -> MissingToolchain:
        return MissingToolchain(
            msg(
                "{framework} is not installed. Install the package {package}.",
                framework=self.name,
                package=package,
            )
        )


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def blanked(text: str, start: int, end: int, filler: str = "") -> str:
    """Without that part. Every other line keeps its number."""
    return text[:start] + filler + "\n" * text.count("\n", start, end) + text[end:]
