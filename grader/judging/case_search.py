"""The search for a case that catches a mutant: a changed model that the rubric's own cases let pass."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from grader.model.messages import Message, msg

if TYPE_CHECKING:
    from grader.judging.assignment import Assignment, Job

OTHER_SEEDS = 3


@dataclass(frozen=True)
class Survivor:
    """A mutant that keeps full marks, built."""

    job: "Job[Any]"
    items: Collection[str]  # those that give points
    model: Path
    model_sources: Mapping[str, str]
    unchanged: Callable[[], "Job[Any]"]  # builds the model, which must pass whatever catches the mutant
    # The numbers and texts that are written near the change, the nearest first.
    constants: Sequence[float | str] = ()


@dataclass(frozen=True)
class Catch:
    why: Message  # what the mutant does wrong in the case
    advice: Message  # where the line goes
    line: str
    is_guess: bool = False  # nothing in the rubric says that the task allows this input


def on_other_seeds(assignment: "Assignment[Any, Any]", survivor: Survivor) -> Catch | None:
    """For a game, whose cases all come from the seed. A finding's replay is a deck, and shrunk."""
    job, items = survivor.job, survivor.items
    for number in range(OTHER_SEEDS):
        verdicts = assignment.examine(replace(job, seed=f"mutants {number}")).verdicts
        for finding in (each for item in verdicts if item in items for each in verdicts[item].findings):
            if finding.replay is None:
                continue
            decks = (*job.decks, msgspec.json.decode(finding.replay, type=assignment.deck_type))
            mutant, model = (
                set(items) & assignment.lost_items(replace(each, decks=decks), items)
                for each in (job, survivor.unchanged())
            )
            if mutant and not model:
                advice = msg("Save this as a .yaml file in a folder that `decks` names:")
                return Catch(finding.summary, advice, finding.replay)
    return None
