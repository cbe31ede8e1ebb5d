"""A rubric with everything that it extends folded in: plain data, whose paths are absolute."""

import hashlib
import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.formats.text import DEFAULT_ENCODINGS
from grader.judging.assignment import Assignment
from grader.languages.registry import BuildBlock
from grader.model.messages import Locale
from grader.model.result import BUILD_ITEM, DOES_NOT_RUN, PUBLIC_SEED, HintLevel
from grader.rubric.discovery import assignment_class
from grader.rubric.late_policy import LatePolicy
from grader.sandbox.base import Limits

# A manual item, which `grade tournament` marks. It exists when the rubric gives the tournament points.
TOURNAMENT_ITEM = "tournament.rank"
# Repairs that `grade pack` makes needless, and that so are not held against a student's own folder.
PACKAGING_REPAIRS = ("archive_format", "nested_archive", "enclosing_folder", "extra_files")
# The codes of the flags that `penalties` may name.
REPAIRS = (
    *PACKAGING_REPAIRS,
    *("archive_name", "unsafe_member", "file_name", "file_name_case", "missing_file", "include_name"),
    *("encoding", "line_endings", "windows_code", "own_main", DOES_NOT_RUN),
)

Points = Annotated[float, Meta(ge=0, le=1_000_000)]
Reading = dict[str, object]  # one value for each open ruling


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    points: Points
    manual: bool = False
    hidden: bool = False
    title: str | None = None


class Hidden(Struct, frozen=True, forbid_unknown_fields=True):
    """Cases that `batch` runs and the students' self-check lacks."""

    seed: str | None = None
    decks: tuple[str, ...] = ()


class Tournament(Struct, frozen=True, forbid_unknown_fields=True):
    points: Points = 0


class Rubric(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    source: str  # what `load_rubric` takes: a built-in name or a path
    title: str
    assignment: str
    items: dict[str, RubricItem]
    partial_credit: bool = False
    hints: HintLevel = "lines"  # what students see
    rules: dict[str, object] = {}
    open_rules: dict[str, tuple[object, ...]] = {}
    build: BuildBlock = BuildBlock()
    limits: Limits = Limits()
    languages: tuple[str, ...] = ()
    decks: tuple[str, ...] = ()
    hidden: Hidden = Hidden()
    late: LatePolicy | None = None
    penalties: dict[str, Points] = {}  # by the code of a repair's flag
    encodings: tuple[str, ...] = DEFAULT_ENCODINGS
    id_pattern: str | None = None
    locale: Locale | None = None
    model: str | None = None
    tournament: Tournament = Tournament()

    @property
    def seed(self) -> str:
        return self.hidden.seed or PUBLIC_SEED

    @property
    def is_built_in(self) -> bool:
        return not Path(self.source).is_absolute()

    @property
    def is_public(self) -> bool:
        return self.seed == PUBLIC_SEED and not self.hidden.decks and self.public().rules == self.rules

    @property
    def auto_max(self) -> float:
        return round(sum(item.points for item in self.items.values() if not item.manual), 6)

    @property
    def sha256(self) -> str:
        """Of the public part, so that nobody can test guesses at the seed against it."""
        stated = msgspec.json.encode(replace(self.public(), source=""), order="deterministic")
        return hashlib.sha256(stated).hexdigest()

    @property
    def public_name(self) -> str:
        """For commands shown to students, who have no use for a path on the TA's machine."""
        return Path(self.source).name

    def public(self) -> "Rubric":
        """What a student's self-check uses."""
        public = replace(self, hidden=Hidden(), model=None)
        shown = {name: item for name, item in self.items.items() if not item.hidden}
        if (rules := self.load_assignment().public_rules(shown)) is None:
            return public
        if all(item.manual for item in shown.values()):
            shown[BUILD_ITEM] = RubricItem(0)
        return replace(public, rules=plain(rules), items=shown)

    def with_seed(self, seed: str) -> "Rubric":
        return replace(self, hidden=replace(self.hidden, seed=seed))

    def readings(self) -> list[Reading]:
        """Every way to settle the open rulings. With none open, that is the one empty reading."""
        choices = itertools.product(*self.open_rules.values())
        return [dict(zip(self.open_rules, choice, strict=True)) for choice in choices]

    def load_assignment(self, rulings: Mapping[str, object] | None = None) -> Assignment[Any, Any]:
        """The assignment under this rubric's rules, with `rulings` over them."""
        kind = assignment_class(self.assignment)
        assignment = kind(msgspec.convert({**self.rules, **(rulings or {})}, kind.rules_type, dec_hook=_path))
        assignment.build, assignment.limits = self.build, self.limits
        assignment.hidden_items = {name for name, item in self.items.items() if item.hidden}
        return assignment


def plain(value: object) -> Any:
    """As it reads back from JSON, so that a stored rubric equals a loaded one."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=str))


def _path(kind: type, value: object) -> Path:
    if kind is not Path or not isinstance(value, str):
        raise TypeError("expected a path")
    return Path(value)
