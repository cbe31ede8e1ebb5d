"""The interface between the grader and an assignment."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, NamedTuple, TypeVar, cast

import msgspec

from grader.judging.case_search import Catch, Survivor, on_other_seeds
from grader.languages.base import BuildSettings, Driver, Extras, Language, Program
from grader.model.errors import UsageError
from grader.model.findings import Diff, Examination
from grader.model.messages import Message, msg
from grader.sandbox.base import Limits, Outcome

TEXTS = "text for a report goes through `verbatim`"


class Deck(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A deck file. Each assignment adds its own keys, and raises `ValueError` for bad values."""

    format: Literal[1]
    about: str = ""
    rules: dict[str, object] = {}  # rulings that this deck is played under, over the rubric's

    def on_one_line(self) -> str:
        return msgspec.json.encode(self).decode()


class RulesError(UsageError):
    """A fault of the rubric's `rules`. `keys` lead from there to the line to blame."""

    def __init__(self, cause: Message | str = "", *keys: str | int) -> None:
        super().__init__(cause)
        self.keys = keys


class NoRules(msgspec.Struct, frozen=True):
    """For an assignment that leaves a rubric nothing to rule on."""


RulesT = TypeVar("RulesT")
DeckT = TypeVar("DeckT", bound=Deck)


@dataclass(frozen=True)
class Rule:
    """What one automatic rubric item asks for."""

    title: Message
    text: Message
    settings: tuple[str, ...] = ()  # the announced rulings that it depends on
    # What passes it, when no answer is wrong. `differing`: right answers that no constant gives. `several`:
    # the same, within this item alone. `any`: one right answer. `restraint`: one, but only beside real work,
    # since doing nothing keeps the rule.
    proof: Literal["differing", "several", "any", "restraint"] = "differing"
    needs: tuple[str, ...] = ()  # how the ids start of the items that it can't be reached without

    def __post_init__(self) -> None:
        if not (isinstance(self.title, Message) and isinstance(self.text, Message)):
            raise UsageError(f"the rule {self.title!r} is malformed; {TEXTS}")


@dataclass(frozen=True)
class Files:
    """What a student hands in, in one language."""

    required: tuple[str, ...]
    optional: tuple[str, ...] = ()  # the starter's copy stands in for a missing one
    # For a whole program, whose file may have any name and which may span several.
    any_name: bool = False


@dataclass(frozen=True)
class CourseProgram:
    """The course's real main and other files, as a student builds them."""

    driver: Driver
    last_line: bytes = b""  # text that it prints only when a game is over
    typed: bytes = b"1\n" * 500  # its input; by default, a person pressing Enter or picking from a menu


@dataclass(frozen=True)
class Handout:
    """What a kit tells students about the rubric, beyond its rulings."""

    title: str
    build: BuildSettings
    points: Mapping[str, float]
    open_rules: Mapping[str, tuple[object, ...]]  # rulings of which any one reading passes
    rubric: str = ""  # what students give `--rubric`
    terms: tuple[Message, ...] = ()  # the deadline, the late policy, penalties and partial credit

    @property
    def rubric_argument(self) -> str:
        """As it is typed in a shell."""
        return shlex.quote(self.rubric)


class Stop(NamedTuple):
    """The call at which a debugger is to stop."""

    function: str  # as the driver names it to the run time
    earlier: int = 0  # the driver's calls of that function before this one, in the same run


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
    settings: Mapping[str, str] = field(default_factory=dict)  # what a TA set for this one submission
    judges_memory: bool = True  # off where only the lines that a case runs are of interest
    explains: bool = True  # off where only the outcomes are of interest, and no findings or flags
    # A replay ends by offering a way to run its first failing case again, or else its deck.
    after_replay: Callable[[Callable[[], object], Stop | None], None] | None = None

    def run(self, stdin: bytes, *arguments: str, program: Program | None = None) -> Outcome:
        command = (program or self.program).command(self.limits, *arguments)
        return self.language.sandbox.run(command, stdin)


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

    # The rubric's `rules` block: a frozen dataclass or Struct with defaults.
    rules_type: type[RulesT] = cast(Any, NoRules)
    deck_type: type[DeckT] = cast(Any, Deck)
    # The rubric sets these on the instance, for a model that must run where there is no `Job`.
    build: BuildSettings = BuildSettings()
    limits: Limits = Limits()
    hidden_items: Collection[str] = ()

    def __init__(self, rules: RulesT) -> None:
        self.rules = rules

    @abstractmethod
    def files(self) -> Mapping[str, Files]:
        """By language, the assignment's first language first."""

    @abstractmethod
    def items(self) -> Mapping[str, Rule]:
        """The items that `examine` judges, by id. The grader judges `package.build` itself."""

    @abstractmethod
    def examine(self, job: Job[DeckT]) -> Examination: ...

    def starter(self, language: str) -> Mapping[str, str]:
        """The files of `files()`, as the kit hands them out."""
        return {}

    def kit(self, language: str, handout: Handout) -> Mapping[str, str | bytes]:
        """Every file that students get, the starter's among them."""
        return self.starter(language)

    def driver(self, language: str) -> Driver:
        """By default there is none: the submission is a whole program."""
        return Driver()

    def transcript(self, deck: DeckT) -> str:
        """The reference's play of one deck."""
        raise UsageError("this assignment plays no decks; it has no `transcript`")

    def replay(self, deck: DeckT, job: Job[DeckT]) -> Diff:
        """The student's play of one deck, beside what the rules ask of the same play."""
        raise UsageError("this assignment replays no decks; it has no `replay`")

    def course_program(self, language: str) -> CourseProgram | None:
        """What is run as well if the driver had to help, to see whether the real game can be played."""
        return None

    def play_real(self, deck: DeckT, job: Job[DeckT]) -> Diff:
        """One deck played by the course's real main, with no help, beside the reference's play."""
        raise UsageError(msg("this assignment has no main of its own to play a deck with; leave out --real"))

    def contest(self) -> Contest | None:
        """How strategies are ranked, if the game has any."""
        return None

    def course_files(self) -> tuple[Path, ...]:
        """Files that the rulings name, whose content can change a verdict."""
        return ()

    def validate(self) -> None:
        """Raise `RulesError` for a fault that only the whole rubric shows. Its keys lead from the top."""

    def extras(self) -> Extras:
        return Extras()

    def check_course(self, starter: Job[DeckT]) -> None:
        """Raise `UsageError` if the course's own adapter or model program is at fault.

        It is called with the built starter of each language, before any student is graded.
        """

    def warm_up(self, seed: str) -> None:
        """Fill the caches that `examine` will use. A batch calls it before it forks its workers.

        `grade check` calls it in a thread, during the build.
        """

    def needs_model(self) -> bool:
        """Whether only a model solution can show that the course's files are right."""
        return False

    def rules_in_kit(self) -> RulesT | None:
        """The rulings with their paths leading to copies in the kit, if it holds all that they name."""
        return None

    def lost_items(self, job: Job[DeckT], enough: Collection[str]) -> set[str]:
        """Those that `examine` would not pass. It may stop as soon as it has one of `enough`."""
        return {item for item, verdict in self.examine(job).verdicts.items() if verdict.outcome != "passed"}

    def catch(self, survivor: Survivor) -> Catch | None:
        """A case that the rubric lacks, and on which this mutant loses points."""
        return on_other_seeds(self, survivor)

    # The rest is for an assignment whose rulings hold its cases and its model.

    def rules_taking_model(self) -> RulesT | None:
        """The rulings, widened so that the solution which they name could be handed in."""
        return None

    def named_decks(self) -> Mapping[str, DeckT]:
        """The decks that the rulings hold, for `grade play`."""
        return {}

    def model_in(self, languages: Collection[str]) -> Path | None:
        """The solution that the rulings name, if it could be handed in. It is the default `model`."""
        return None

    def public_rules(self, shown: Collection[str]) -> RulesT | None:
        """The rulings with the cases of the `shown` items alone, if they hold any others."""
        return None

    def portable_rules(self, seed: str, decks: Sequence[DeckT]) -> RulesT | None:
        """Rulings for a kit that grade as these do with `decks`, and name none of the course's files."""
        return None
