"""Hints in words, for pages, the terminal and Gradescope."""

from collections.abc import Iterator

from grader.model.findings import Place
from grader.model.messages import Message, msg, nmsg
from grader.model.result import BUILD_ITEM, Hint, Result
from grader.report.text import lines_of, number

TITLE = msg("Where to look")
GUESS = msg("Suspect lines are a guess, from which lines the failing cases run. They change no score.")


def headline(hint: Hint, result: Result) -> Message:
    if not hint.fix:
        if hint.function and not hint.places:
            return msg("Something seems to be missing in `{function}`.", function=hint.function)
        if hint.function:
            return msg("Something seems to be missing in `{function}`, perhaps here:", function=hint.function)
        return nmsg(
            "The mistake may be on this line:",
            "The mistake may be on one of these lines:",
            count=len(hint.places),
        )
    builds = result.status != "graded" or hint.items == (BUILD_ITEM,)
    if hint.score is None:
        return msg("With this change it builds.") if builds else msg("With this change these items pass.")
    score, maximum = number(hint.score), number(result.auto_max)
    if builds:
        return msg(
            "With this change it builds, and scores {score} / {maximum}.", score=score, maximum=maximum
        )
    return msg(
        "With this change these items pass, and the score is {score} / {maximum}.",
        score=score,
        maximum=maximum,
    )


def suspect_lines(hint: Hint, result: Result) -> Iterator[tuple[Place, str]]:
    """Each with its code, the likeliest first."""
    for place in hint.places:
        lines = lines_of(result.sources.get(place.file, ""))
        if 0 < place.line <= len(lines):
            yield place, lines[place.line - 1].strip()


def note(hint: Hint) -> Message:
    """For under a line of the source."""
    items = ", ".join(hint.items)
    if hint.fix:
        return msg("A change here mends {items}.", items=items)
    return msg("Suspect line, for {items}.", items=items)
