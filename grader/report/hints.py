"""Hints in words, for pages, the terminal and Gradescope."""

from collections.abc import Iterator

from grader.model.findings import Place
from grader.model.messages import Message, msg, nmsg, verbatim
from grader.model.result import BUILD_ITEM, Hint, Item, Result
from grader.report.text import lines_of, number

MOST_NAMED = 5
TITLE = msg("Where to look")
GUESS = msg("Suspect lines are a guess, from which lines the failing cases run. They change no score.")


def items_of(hint: Hint, result: Result) -> list[Item]:
    """Work that does not build fails every item, and only one of them says why."""
    items = [item for item in result.items if item.id in hint.items]
    return items if result.status == "graded" else items[:1]


def about(hint: Hint, result: Result) -> Message:
    """The items' ids."""
    ids = [item.id for item in items_of(hint, result)]
    named = ", ".join(ids[:MOST_NAMED])
    rest = len(ids[MOST_NAMED:])
    return msg("{items} and {count} more", items=named, count=rest) if rest else verbatim(named)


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


def note(hint: Hint, result: Result) -> Message:
    """For under a line of the source."""
    items = about(hint, result)
    if hint.fix:
        return msg("A change here mends {items}.", items=items)
    return msg("Suspect line, for {items}.", items=items)
