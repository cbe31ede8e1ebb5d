"""`result.json`: what the automatic grading of one submission found."""

from typing import Literal, get_args

import msgspec

from grader.model.findings import Exhibit, Finding, Flag, Place, Setting
from grader.model.messages import Message

BUILD_ITEM = "package.build"
DOES_NOT_RUN = "does_not_run"  # the code of a flag, and of its penalty
INCOMPLETE = "incomplete"  # the code of a flag that fails the build item
PUBLIC_SEED = "public"

Status = Literal["graded", "build_failed", "unreadable", "needs_review", "missing", "grader_error"]
HintLevel = Literal["none", "lines", "fixes"]
HINT_LEVELS: tuple[HintLevel, ...] = get_args(HintLevel)  # each includes those before it
MOST_LINES = 3  # that hints point a student to


class Diagnostic(msgspec.Struct, frozen=True):
    severity: Literal["error", "warning"]
    text: str
    place: Place | None = None


class BuildLog(msgspec.Struct, frozen=True, omit_defaults=True):
    output: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()
    hints: tuple[Message, ...] = ()

    def first_error(self) -> str:
        for diagnostic in self.diagnostics:
            if diagnostic.severity == "error":
                place = diagnostic.place
                return f"{place.file}:{place.line}: {diagnostic.text}" if place else diagnostic.text
        return " ".join(self.output.split())[:300]


class Item(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    points: float | None  # None for a manual item, and when there is no automatic score
    max_points: float
    outcome: Literal["passed", "failed", "blocked", "manual"]
    title: Message
    rule: Message | None = None
    findings: tuple[Finding, ...] = ()
    cause: Message | None = None
    checked: int = 0
    wrong: int = 0
    hidden: bool = False  # the student's report shows the points and no details
    settings: tuple[str, ...] = ()  # the announced rulings that it depends on


class Hint(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where the mistake behind some failed items may be."""

    items: tuple[str, ...]
    places: tuple[Place, ...]  # the likeliest first; with a fix, the lines that it changes
    fix: str | None  # a unified diff of `Result.sources`, which a regrade has tested
    function: str | None = None  # where something seems to be missing
    score: float | None = None  # the automatic score with the fix


class Penalty(msgspec.Struct, frozen=True):
    """Points that are taken off a result when it is shown. It is never stored."""

    points: float
    reason: Message


class Result(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    tool_version: str
    student_id: str
    status: Status
    auto_score: float | None
    auto_max: float
    language: str | None
    compiler: str | None
    sandbox: str | None
    seed: str
    public_cases: bool  # whether only the cases of the students' self-check ran
    cases: int
    submission_sha256: str | None
    rubric_sha256: str
    rubric: str = ""  # what to give `--rubric` for a replay: a built-in name, or the file
    title: str = ""  # the rubric's
    items: tuple[Item, ...]
    cause: Message | None = None  # why the status is not `graded`
    flags: tuple[Flag, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()
    offers: tuple[Setting, ...] = ()  # what a TA may set for this submission
    settings: dict[str, str] = {}  # what a TA did set, by key
    build: BuildLog | None = None
    sources: dict[str, str] = {}
    hints: tuple[Hint, ...] = ()  # the best first
    hints_sought: HintLevel = "none"  # how far the search for them has gone
    fingerprint: str = ""  # of everything that can change a verdict
    # What it was made from. Compared with the batch and the marks, they show whether it is up to date.
    batch_key: str = ""
    marks_key: str = ""
