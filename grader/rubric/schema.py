"""A rubric as it is written in a file. The descriptions are what editors show, through the JSON Schema."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.formats.text import DEFAULT_ENCODINGS
from grader.languages.registry import BuildBlock
from grader.model.messages import Locale
from grader.model.result import HintLevel
from grader.rubric.late_policy import LatePolicy
from grader.rubric.rubric import Points, RubricItem, Tournament
from grader.sandbox.base import Limits

DROP = "drop"


class WrittenHidden(Struct, frozen=True, forbid_unknown_fields=True):
    seed: Annotated[str | None, Meta(description="Any text that students can't guess.")] = None
    decks: Annotated[tuple[Path, ...], Meta(description="Deck files, or folders of them.")] = ()


class WrittenRubric(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A deckgrader rubric."""

    format: Literal[1]
    extends: Annotated[str, Meta(description="A built-in rubric or a file. State only what differs.")] = ""
    title: str = ""
    assignment: Annotated[str, Meta(description="A built-in or installed assignment, or a path to one.")]
    rules: Annotated[dict[str, object], Meta(description="The assignment's announced rulings.")] = {}
    open_rules: Annotated[
        dict[str, list[object]], Meta(description="Rulings of which any one listed reading passes.")
    ] = {}
    build: BuildBlock = BuildBlock()
    limits: Limits = Limits()
    languages: Annotated[tuple[str, ...], Meta(description="By default, all of the assignment's.")] = ()
    items: Annotated[
        dict[str, Points | RubricItem | Literal["drop"]], Meta(description="Points, by item id.")
    ]
    partial_credit: Annotated[
        bool, Meta(description="A failed item earns the share of its situations that pass.")
    ] = False
    hints: Annotated[
        HintLevel, Meta(description="What students see: nothing, suspect lines, or tested fixes too.")
    ] = "lines"
    decks: Annotated[tuple[Path, ...], Meta(description="More deck files, or folders of them.")] = ()
    hidden: Annotated[
        WrittenHidden, Meta(description="Cases that `grade batch` runs and `grade check` does not.")
    ] = WrittenHidden()
    late: LatePolicy | None = None
    penalties: Annotated[dict[str, Points], Meta(description="Points off for a repair, by its code.")] = {}
    encodings: Annotated[
        tuple[str, ...], Meta(description="The code pages that the course's files use, besides Unicode.")
    ] = DEFAULT_ENCODINGS
    id_pattern: Annotated[str | None, Meta(description="A regular expression for a student id.")] = None
    locale: Locale | None = None
    model: Annotated[Path | None, Meta(description="A solution that must get full marks.")] = None
    tournament: Tournament = Tournament()
