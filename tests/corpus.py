"""The sample submissions in `fixtures/submissions/`, each with the verdict that it must get."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import yaml

from grader.engine.grading import Grader
from grader.engine.scoring import score
from grader.intake.submission import Submission
from grader.intake.upload import upload_at
from grader.model.result import Result
from grader.rubric.loading import load_rubric

SUBMISSIONS = Path(__file__).resolve().parent.parent / "fixtures" / "submissions"
SUFFIXES = {".cpp": "cpp", ".py": "python", ".js": "javascript", ".java": "java"}
ASSIGNMENTS = ("card_judge", "special_blackjack", "draw_poker", "seven_poker", "tic_tac_toe")
STARTER = "starter:"


@dataclass(frozen=True)
class Sample:
    assignment: str
    name: str
    files: dict[str, bytes]  # as saved, in whatever encoding
    about: str = ""
    charged: str | None = None  # the item or section that must lose points
    also: tuple[str, ...] = ()  # other sections that may
    at_most: float | None = None

    @property
    def language(self) -> str:
        return next(SUFFIXES[suffix] for name in self.files if (suffix := Path(name).suffix) in SUFFIXES)

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return folder

    def opened_by(self, grader: Grader) -> Submission:
        with tempfile.TemporaryDirectory() as folder:
            return grader.open(upload_at(self.write(Path(folder))), self_check=True)

    def graded_by(self, grader: Grader, explains: bool = True) -> Result:
        return score(grader.examine(self.opened_by(grader), explains=explains), grader.rubric, self.name)

    def is_caught_in(self, result: Result) -> bool:
        if self.at_most is not None:
            return result.auto_score is not None and result.auto_score <= self.at_most
        return any(self.charged in (item, section_of(item)) for item in lost_items(result))

    def stray_sections_in(self, result: Result) -> set[str]:
        """The sections that lost points although this mistake does not break them."""
        allowed = {section_of(name) for name in (self.charged or "", *self.also)}
        return {section_of(item) for item in lost_items(result)} - allowed


class Edit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    file: str
    old: str
    new: str


class Change(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Edits to a solution that can be combined with others."""

    name: str
    solution: str
    kind: Literal["mistake", "unwritten", "strategy"]
    edits: tuple[Edit, ...]
    writes: str | None = None  # for a strategy: the name of the unwritten function that it is an attempt at
    section: str = ""  # for a mistake: where it is charged


class Mistake(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    about: str
    solution: str
    edits: tuple[Edit, ...] = ()
    charged: str | None = None
    also: tuple[str, ...] = ()
    at_most: float | None = None


def section_of(item: str) -> str:
    return item.partition(".")[0]


def lost_items(result: Result) -> list[str]:
    return [item.id for item in result.items if item.outcome in ("failed", "blocked")]


def summary(result: Result) -> dict[str, object]:
    """What is recorded of a sample's result."""
    lost = lost_items(result)
    named = {
        item.id: "; ".join(mistakes)
        for item in result.items
        if (mistakes := [finding.mistake.say() for finding in item.findings if finding.mistake])
    }
    parts = {
        "failed": [item.id for item in result.items if item.id in lost and item.outcome == "failed"],
        "blocked": [item.id for item in result.items if item.id in lost and item.outcome == "blocked"],
        "mistakes": named,
        "flags": sorted({flag.code for flag in result.flags}),
    }
    return {"status": result.status, "score": result.auto_score} | {k: v for k, v in parts.items() if v}


@cache
def recorded(assignment: str) -> dict[str, dict[str, object]]:
    file = SUBMISSIONS / assignment / "verdicts.yaml"
    return yaml.safe_load(file.read_bytes()) if file.exists() else {}


@cache
def solutions(assignment: str) -> dict[str, Sample]:
    folders = sorted(path for path in (SUBMISSIONS / assignment / "solutions").iterdir() if path.is_dir())
    return {
        folder.name: Sample(
            assignment,
            folder.name,
            {file.name: file.read_bytes() for file in sorted(folder.iterdir()) if file.is_file()},
        )
        for folder in folders
    }


@cache
def mistakes(assignment: str) -> dict[str, Sample]:
    found: dict[str, Sample] = {}
    for mistake in _stated_mistakes(assignment):
        if mistake.name in found:
            raise ValueError(f"{assignment}: a second mistake is named {mistake.name}")
        if (mistake.charged is None) == (mistake.at_most is None):
            raise ValueError(f"{assignment}: {mistake.name} needs one of `charged` and `at_most`")
        files = _edited(_base(assignment, mistake.solution), mistake)
        found[mistake.name] = Sample(
            assignment, mistake.name, files, mistake.about, mistake.charged, mistake.also, mistake.at_most
        )
    return found


@cache
def changes(assignment: str) -> list[Change]:
    """The single mistakes, and the unwritten functions and strategies of `variants.yaml`."""
    file = SUBMISSIONS / assignment / "variants.yaml"
    variants = msgspec.convert(yaml.safe_load(file.read_bytes()), list[Change]) if file.exists() else []
    for variant in variants:
        changed(assignment, [variant])
    single = (each for each in _stated_mistakes(assignment) if each.charged and each.edits)
    made = (
        Change(each.name, each.solution, "mistake", each.edits, section=section_of(each.charged))
        for each in single
    )
    return [*made, *variants]


def changed(assignment: str, made: Sequence[Change]) -> dict[str, bytes]:
    files = _base(assignment, made[0].solution)
    for change in made:
        files = _edited(files, change)
    return files


@cache
def _stated_mistakes(assignment: str) -> list[Mistake]:
    files = sorted((SUBMISSIONS / assignment / "mistakes").glob("*.yaml"))
    return [
        each for file in files for each in msgspec.convert(yaml.safe_load(file.read_bytes()), list[Mistake])
    ]


def _base(assignment: str, solution: str) -> dict[str, bytes]:
    if not solution.startswith(STARTER):
        return dict(solutions(assignment)[solution].files)
    starter = load_rubric(assignment).load_assignment().starter(solution.removeprefix(STARTER))
    return {name: text.encode() for name, text in starter.items()}


def _edited(files: dict[str, bytes], mistake: Mistake | Change) -> dict[str, bytes]:
    for edit in mistake.edits:
        content = files[edit.file]
        line_end = b"\r\n" if b"\r\n" in content else b"\n"
        old, new = (text.encode().replace(b"\n", line_end) for text in (edit.old, edit.new))
        if (count := content.count(old)) != 1:
            raise ValueError(f"{mistake.name}: {edit.old!r} occurs {count} times in {edit.file}")
        files[edit.file] = content.replace(old, new)
    return files
