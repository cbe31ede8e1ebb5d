"""Checks the rules and the rubric before any student meets them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.engine.course import lost_items, model_result, usable_languages
from grader.engine.grading import Grader
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.gradebook.store import write_atomically
from grader.rubric.decks import read_deck
from grader.rubric.rubric import Rubric


@dataclass(frozen=True)
class Replay:
    """The reference's play of a deck now, beside the golden transcript that lies next to the deck."""

    golden_file: Path
    golden: str | None
    transcript: str

    @property
    def agrees(self) -> bool:
        # Editors add and strip a file's last line end as they please.
        return self.golden is not None and self.golden.rstrip("\n") == self.transcript.rstrip("\n")

    def update(self) -> None:
        write_atomically(self.golden_file, self.transcript)


@dataclass(frozen=True)
class Check:
    holds: bool
    text: str


def replay(deck_file: Path, rubric: Rubric) -> Replay:
    deck, golden_file = read_deck(deck_file, rubric), deck_file.with_suffix(".txt")
    golden = decode(read_users_file(golden_file, limits.YAML_BYTES)).text if golden_file.exists() else None
    return Replay(golden_file, golden, rubric.load_assignment(deck.rules).transcript(deck))


def check_rubric(grader: Grader) -> Iterator[Check]:
    """The skeleton must lose points, the model must lose none, and some case must reach every item."""
    for language in usable_languages(grader):
        if starter := grader.assignment.starter(language):
            result = grader.grade(starter, language)
            text = f"The {language} skeleton gets {result.auto_score or 0:g} of {result.auto_max:g}"
            lost = lost_items(result)
            yield Check(bool(lost), text + ("." if lost else ", so doing nothing earns full marks."))
    if grader.rubric.model is None:
        return
    result = model_result(grader)
    text = f"The model gets {result.auto_score or 0:g} of {result.auto_max:g}"
    lost = lost_items(result)
    yield Check(not lost, f"{text}; it loses {', '.join(item.id for item in lost)}." if lost else f"{text}.")
    for item in lost:
        if reason := item.findings[0].summary if item.findings else item.cause:
            yield Check(False, f"{item.id}: {reason.say()}")
    unreached = [item.id for item in result.items if item.outcome != "manual" and not item.checked]
    yield Check(
        not unreached, f"No case reaches {', '.join(unreached)}." if unreached else "Every item is reached."
    )
