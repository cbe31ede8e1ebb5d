"""The interface between the grader and an assignment."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import msgspec

from grader.findings import Diff, Examination
from grader.languages.base import BuildSettings, Driver, Language, Program
from grader.messages import Message
from grader.sandbox.base import Limits, Outcome


class Deck(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A deck file. Each assignment adds its own keys, and raises `ValueError` for bad values."""

    format: Literal[1]
    about: str = ""
    rules: dict[str, object] = {}  # rulings that this deck is played under, over the rubric's

    def on_one_line(self) -> str:
        return msgspec.json.encode(self).decode()


RulesT = TypeVar("RulesT")
DeckT = TypeVar("DeckT", bound=Deck)


@dataclass(frozen=True)
class Rule:
    """What one automatic rubric item asks for."""

    title: Message
    text: Message
    settings: tuple[str, ...] = ()  # the announced rulings that it depends on


@dataclass(frozen=True)
class Files:
    """What a student hands in, in one language."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()  # the starter's copy stands in for a missing one
    # For a whole program, whose file may have any name and which may span several.
    any_name: bool = False


@dataclass(frozen=True)
class Handout:
    """What a kit tells students about the rubric, beyond its rulings."""

    title: str
    build: BuildSettings
    points: Mapping[str, float]
    open_rules: Mapping[str, tuple[object, ...]]  # rulings of which any one reading passes


@dataclass(frozen=True)
class Job(Generic[DeckT]):
    """One built submission, and the means to run it."""

    language: Language
    sources: Mapping[str, str]
    program: Program
    limits: Limits
    seed: str
    decks: tuple[DeckT, ...]  # the built-in decks, and the rubric's own
    debug_build: Callable[[], Program | None]
    thorough: bool = False
    progress: Callable[[int, int], None] = lambda done, total: None

    def run(self, stdin: bytes, *arguments: str, program: Program | None = None) -> Outcome:
        return self.language.sandbox.run((program or self.program).command(self.limits, *arguments), stdin)


class Contest(ABC):
    """A game of strategy, for `grade tournament`. The same seed gives every entry the same games."""

    sections: tuple[str, ...]  # an entry that lost points in one of these is set apart

    @abstractmethod
    def play(self, job: Job[Any], games: int) -> Sequence[float] | Message:
        """What the entry gained in each game of `job.seed`, or why it could not finish."""

    @abstractmethod
    def baselines(self, seed: str, games: int) -> Sequence[tuple[Message, Sequence[float]]]:
        """The name and the gains of each plain strategy. Entries are compared with the first."""


class Assignment(ABC, Generic[RulesT, DeckT]):
    """Its module exports a subclass as `ASSIGNMENT`. An instance holds one set of rulings."""

    rules_type: type[RulesT]  # the rubric's `rules` block: a frozen dataclass or Struct with defaults
    deck_type: type[DeckT]

    def __init__(self, rules: RulesT) -> None:
        self.rules = rules

    @abstractmethod
    def files(self) -> Mapping[str, Files]:
        """By language, the assignment's first language first."""

    @abstractmethod
    def items(self) -> Mapping[str, Rule]:
        """The items that `examine` judges, by id. The grader judges `package.build` itself."""

    @abstractmethod
    def starter(self, language: str) -> Mapping[str, str]:
        """The files of `files()`, as the kit hands them out."""

    @abstractmethod
    def kit(self, language: str, handout: Handout) -> Mapping[str, str]:
        """Every file that students get, the starter's among them."""

    @abstractmethod
    def driver(self, language: str) -> Driver: ...

    @abstractmethod
    def examine(self, job: Job[DeckT]) -> Examination: ...

    @abstractmethod
    def transcript(self, deck: DeckT) -> str:
        """The reference's play of one deck."""

    @abstractmethod
    def replay(self, deck: DeckT, job: Job[DeckT]) -> Diff:
        """The student's play of one deck, beside what the rules ask of the same play."""

    def contest(self) -> Contest | None:
        """How strategies are ranked, if the game has any."""
        return None

    def course_files(self) -> tuple[Path, ...]:
        """Files that the rulings name, whose content can change a verdict."""
        return ()

    def check_course(self, starter: Job[DeckT]) -> None:
        """Raise `UsageError` if the course's own adapter or model program is at fault.

        It is called with the built starter of each language, before any student is graded.
        """
