"""Whether a program's output is as good as the expected one, and if not, where they first part."""

import json
import re
from decimal import Decimal
from itertools import zip_longest
from typing import Literal, NamedTuple

from grader.assignments.console.cases import ConsoleCase, Output, whole
from grader.assignments.console.rules import Matching
from grader.assignments.console.running import ProgramRun
from grader.model.messages import Message, msg

LONGEST_QUOTE = 70
# A longer output is wrong whatever it holds, which also bounds the time that a pattern can take.
SPARE_FACTOR, SPARE_CHARACTERS = 10, 10_000

# A hyphen between two words or numbers, as in 3-4, is no minus sign.
_NUMBER = r"(?:(?<![\w.])[-+])?(?:[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_NUMBER_OR_TEXT = rf"{_NUMBER}|(?:(?!{_NUMBER})\S)+"


class Piece(NamedTuple):
    text: str
    start: int
    matched: str = ""  # all that a pattern matched, of which `text` is a group


class Mismatch(NamedTuple):
    kind: Literal["limit", "crash", "output", "file", "exit_code", "stderr"]
    why: Message
    file: str = ""


def mismatch(deck: ConsoleCase, run: ProgramRun, how: Matching) -> Mismatch | None:
    """The first thing that is wrong with a run."""
    if run.fault:
        return Mismatch("limit" if run.met_a_limit else "crash", run.fault)
    if deck.output is not None and (why := _output_difference(deck, run.output, how)):
        return Mismatch("output", why)
    for name, text in deck.expected_files.items():
        if why := _file_difference(name, text, run.written[name], how):
            return Mismatch("file", why, name)
    if deck.exit_code not in (None, run.exit_code):
        why = msg("The program is still waiting for input, and should have ended.")
        if run.exit_code is not None:
            why = msg(
                "The exit code is {observed}, and should be {expected}.",
                observed=run.exit_code,
                expected=deck.exit_code or 0,
            )
        return Mismatch("exit_code", why)
    if why := _stderr_difference(deck.stderr, run.errors, how):
        return Mismatch("stderr", why)
    return None


def _file_difference(name: str, expected: str | None, observed: str | None, how: Matching) -> Message | None:
    if expected is None:
        return None if observed is None else msg("The program wrote {file}, and should not have.", file=name)
    if observed is None:
        return msg("The program did not write {file}.", file=name)
    why = difference(expected, observed, how)
    return why and msg("In {file}: {why}", file=name, why=why)


def _stderr_difference(expected: str | bool | None, observed: str, how: Matching) -> Message | None:
    if isinstance(expected, str):
        why = difference(expected, observed, how)
        return why and msg("On standard error: {why}", why=why)
    if expected in (None, bool(observed.strip())):
        return None
    if expected:
        return msg("The program should print a message on standard error, and prints none there.")
    return msg("The program should print nothing on standard error.")


def _output_difference(deck: ConsoleCase, observed: Output, how: Matching) -> Message | None:
    """A dialogue is compared turn by turn, so that an answer has to come before the next line is typed."""
    expected = deck.output or ""
    if isinstance(expected, str) or isinstance(observed, str):
        return difference(whole(expected), whole(observed), how)
    for turn, (wanted, found) in enumerate(zip_longest(expected, observed)):
        typed = (deck.dialogue or ())[turn - 1] if turn else ""
        if found is None:
            return msg("The program ended before it read “{typed}”.", typed=typed)
        if not (why := difference(wanted, found, how)):
            continue
        if turn:
            return msg("After “{typed}” is typed: {why}", typed=typed, why=why)
        return msg("Before anything is typed: {why}", why=why)
    return None


def screen(deck: ConsoleCase, output: Output) -> str:
    """The output as a person would see it, with each typed line in its place."""
    if isinstance(output, str):
        return output
    typed = ["", *(f"«{line}»\n" for line in deck.dialogue or ())]
    return "".join(line + shown for line, shown in zip(typed, output, strict=False))


def difference(expected: str, observed: str, how: Matching) -> Message | None:
    if len(observed) > SPARE_FACTOR * len(expected) + SPARE_CHARACTERS:
        return msg("The output is far longer than expected.")
    for wanted, found in zip_longest(pieces(expected, how), pieces(observed, how)):
        if wanted and found and _alike(wanted.text, found.text, how):
            continue
        if how.mode == "pattern" and not (found and wanted):
            if wanted:
                return msg("The output lacks something like {text}.", text=_quoted(wanted.matched))
            return msg(
                "The output has {text}, where nothing of the kind should be.", text=_quoted(found.matched)
            )
        if found is None:
            return msg("The output ends where {expected} should come.", expected=_quoted(wanted.text))
        line = observed.count("\n", 0, found.start) + 1
        if wanted is None:
            return msg(
                "Line {line} has {observed} where nothing more should come.",
                line=line,
                observed=_quoted(found.text),
            )
        same = first_difference(wanted.text, found.text)
        return msg(
            "Line {line} has {observed} where {expected} should be.",
            line=line,
            observed=_quoted(found.text, same),
            expected=_quoted(wanted.text, same),
        )
    return None


def first_difference(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip_longest(one, other)) if a != b), 0)


def pieces(output: str, how: Matching) -> list[Piece]:
    """The parts of an output that count."""
    if how.mode != "pattern":
        tokens = _NUMBER_OR_TEXT if how.is_tolerant else r"\S+"
        finder = {"exact": r".*\n|.+", "tokens": tokens, "numbers": _NUMBER}[how.mode]
        return [Piece(found[0], found.start()) for found in re.finditer(finder, output)]
    pattern = re.compile(how.pattern or "", re.MULTILINE | (re.IGNORECASE if how.ignore_case else 0))
    if not pattern.groups:
        first = pattern.search(output)
        return [Piece("", first.start(), first[0])] if first else []
    return [
        Piece(text or "", found.start(), found[0])
        for found in pattern.finditer(output)
        for text in found.groups()
    ]


def explained(how: Matching) -> Message:
    """For the rule in a report, and for the handout."""
    told = {
        "exact": msg("The output must be exactly as expected, spaces and line ends too."),
        "tokens": msg("The words must be as expected; spaces and line breaks are free."),
        "numbers": msg("The numbers printed must be as expected, in order; the wording is free."),
        "pattern": msg("Only one part of the output counts, and the rest is free."),
    }[how.mode]
    if how.ignore_case:
        told = msg("{rule} Upper and lower case are alike.", rule=told)
    if how.tolerance:
        told = msg("{rule} A number may be off by {margin}.", rule=told, margin=f"{how.tolerance:g}")
    if share := how.relative_tolerance:
        told = msg("{rule} A number may be off by {margin}.", rule=told, margin=f"{100 * share:g}%")
    return told


def _alike(wanted: str, found: str, how: Matching) -> bool:
    by_value = how.is_tolerant or how.mode == "numbers"
    if by_value and re.fullmatch(_NUMBER, wanted) and re.fullmatch(_NUMBER, found):
        # In decimal, since in binary 0.3 and 0.4 are more than 0.1 apart.
        absolute, relative = (Decimal(str(each or 0)) for each in (how.tolerance, how.relative_tolerance))
        return abs(Decimal(wanted) - Decimal(found)) <= max(absolute, relative * abs(Decimal(wanted)))
    return wanted.casefold() == found.casefold() if how.ignore_case else wanted == found


def _quoted(text: str, same: int = 0) -> str:
    """In quotes and with escapes, so that spaces and line ends show. A long text is cut around `same`."""
    start = max(0, same - LONGEST_QUOTE // 2) if len(text) > LONGEST_QUOTE else 0
    end = start + LONGEST_QUOTE
    return json.dumps("…" * bool(start) + text[start:end] + "…" * (end < len(text)), ensure_ascii=False)
