"""What grading finds, as data. Reports draw these and know nothing of any game."""

from typing import Literal, cast

import msgspec
from msgspec.structs import force_setattr

from grader.model.messages import Message, Text


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Cards(Record, frozen=True, tag="cards"):
    """A row of cards, each a suit letter and a rank: `SA`, `H10`. Anything else is drawn as text."""

    label: Message
    cards: tuple[str, ...]
    marked: tuple[str, ...] = ()
    face_down: tuple[str, ...] = ()
    caption: Message | None = None


class Field(Record, frozen=True):
    name: Message
    expected: Text
    observed: Text
    wrong: bool = False


class Comparison(Record, frozen=True, tag="comparison"):
    """Expected and observed values, side by side."""

    label: Message
    fields: tuple[Field, ...]


class Diff(Record, frozen=True, tag="diff"):
    label: Message
    expected: Text
    observed: Text


class Board(Record, frozen=True, tag="board"):
    """One string a row and one character a cell; `marked` holds (row, column) from 0."""

    label: Message
    rows: tuple[str, ...]
    marked: tuple[tuple[int, int], ...] = ()


class Table(Record, frozen=True, tag="table"):
    label: Message
    header: tuple[Message, ...]
    rows: tuple[tuple[Text, ...], ...]
    marked_row: int | None = None


class Listing(Record, frozen=True, tag="listing"):
    """Preformatted text: output, a traceback, a sanitizer's report."""

    label: Message
    text: Text


Exhibit = Cards | Comparison | Diff | Board | Table | Listing


class Place(Record, frozen=True):
    file: str
    line: int


class Finding(Record, frozen=True):
    """One failure, at its simplest."""

    summary: Message
    exhibits: tuple[Exhibit, ...] = ()
    # The known misconception that explains every answer observed. It holds nothing of this one
    # student, so that the class page can group by it.
    mistake: Message | None = None
    # A whole deck file on one line, for `grade play --case`. It never holds a seed.
    replay: str | None = None
    place: Place | None = None

    def __post_init__(self) -> None:
        # The last two may be given in either order.
        replay, place = cast(tuple[object, object], (self.replay, self.place))
        if isinstance(replay, Place) or isinstance(place, str):
            force_setattr(self, "replay", place)
            force_setattr(self, "place", replay)


class Verdict(Record, frozen=True):
    """How one rubric item went, before any points."""

    outcome: Literal["passed", "failed", "blocked"]
    findings: tuple[Finding, ...] = ()
    cause: Message | None = None  # why it is blocked
    checked: int = 0
    wrong: int = 0
    share: float = 0.0  # of a failed item's situations, those that passed
    shared_cause: str | None = None  # of the failed items that have the same one, only the dearest is lost
    settings: tuple[str, ...] | None = None  # the rulings that may explain it, if fewer than its rule's


class Flag(Record, frozen=True):
    """A remark that costs no points by itself: a repair made, a warning, or a doubt for a person."""

    kind: Literal["repair", "warning", "review"]
    code: str  # stable, so that a rubric can attach a penalty to a repair
    message: Message
    place: Place | None = None


class Setting(Record, frozen=True):
    """Something that a TA may set for one submission, which is then graded again."""

    key: str
    label: Message
    example: str = ""
    suggested: str = ""  # filled in for the TA


class Examination(Record, frozen=True):
    """Everything that an assignment found out about one program."""

    cases: int
    verdicts: dict[str, Verdict]
    flags: tuple[Flag, ...] = ()
    # Shown whatever the score, such as one game beside the reference's.
    exhibits: tuple[Exhibit, ...] = ()
    undecided: Message | None = None  # why there can be no score until a person helps
    offers: tuple[Setting, ...] = ()  # what a TA may set, which then reaches `Job.settings`
