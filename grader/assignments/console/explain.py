"""How a case and a run are shown: in a finding, in a replay and in the handout."""

import re
import shlex
from collections.abc import Iterator, Mapping

from grader.assignments.console.cases import ConsoleCase, as_text
from grader.assignments.console.comparing import Mismatch, first_difference, screen
from grader.assignments.console.rules import Matching
from grader.assignments.console.running import ProgramRun
from grader.model.findings import Diff, Exhibit, Listing
from grader.model.messages import Message, msg

MOST_SHOWN = 6000  # characters of any one text
LONGEST_EXAMPLE = 2000
_BLANK_SIGNS = str.maketrans(" \t", "·→")


def given(deck: ConsoleCase) -> Iterator[tuple[Message, str]]:
    if deck.arguments:
        yield msg("Command-line arguments"), shlex.join(deck.arguments)
    for name, content in deck.files.items():
        yield msg("The file {file}", file=name), as_text(content)
    if deck.lacks_line_end:
        yield msg("Standard input, whose last line has no line end"), as_text(deck.input)
    elif deck.input:
        yield msg("Standard input"), as_text(deck.input)


def inputs(deck: ConsoleCase, usual_rand: str) -> Iterator[Exhibit]:
    """Random numbers are shown only where the case is about them."""
    if deck.about:
        yield Listing(msg("What this case tries"), deck.about)
    if deck.rand != usual_rand:
        yield Listing(msg("Random numbers (2/6 is outcome 2 of 0 to 5)"), excerpt(deck.rand))
    yield from (Listing(label, excerpt(text)) for label, text in given(deck))


def outputs(deck: ConsoleCase, run: ProgramRun, wrong: Mismatch, how: Matching) -> Iterator[Exhibit]:
    if wrong.kind == "file":
        texts = (each[wrong.file] or "" for each in (deck.expected_files, run.written))
        yield diff(msg("What it wrote to {file}", file=wrong.file), how, *texts)
    elif wrong.kind == "stderr" and isinstance(deck.stderr, str):
        yield diff(msg("Standard error"), how, deck.stderr, run.errors)
    elif wrong.kind in ("output", "crash", "limit") and deck.output is not None:
        yield diff(_output_label(deck), how, screen(deck, deck.output), screen(deck, run.output))
    elif printed := screen(deck, run.output):
        yield Listing(_output_label(deck), excerpt(printed))


def example(deck: ConsoleCase, how: Matching) -> list[tuple[Message, str]]:
    """For the handout, unless the case is too long to read."""
    texts = list(given(deck))
    if shown := screen(deck, deck.output or ""):
        texts.append((msg("Expected output") if deck.dialogue is None else _output_label(deck), shown))
    for name, text in deck.expected_files.items():
        if text is not None:
            texts.append((msg("What it must write to {file}", file=name), text))
    if deck.stderr and isinstance(deck.stderr, str):
        texts.append((msg("Standard error"), deck.stderr))
    if deck.exit_code is not None:
        texts.append((msg("Exit code"), str(deck.exit_code)))
    counted = [(msg("The part that counts, as a regular expression"), how.pattern)] if how.pattern else []
    return [*counted, *(texts if sum(len(text) for _, text in texts) <= LONGEST_EXAMPLE else ())]


def transcript(deck: ConsoleCase, run: ProgramRun | None = None) -> str:
    """All that the case checks, as one text: what is expected, or else what `run` did."""
    written: Mapping[str, str | None] = run.written if run else deck.expected_files
    parts = {name: "(not written)" if text is None else text for name, text in written.items()}
    if isinstance(deck.stderr, bool):
        parts["stderr"] = "(a message)" if (run.errors.strip() if run else deck.stderr) else "(nothing)"
    elif deck.stderr is not None:
        parts["stderr"] = run.errors if run else deck.stderr
    if deck.exit_code is not None:
        parts["exit_code"] = f"{run.exit_code if run else deck.exit_code}\n"
    text = "" if deck.output is None else screen(deck, run.output if run else deck.output)
    for name, part in parts.items():
        text += "\n" * (text[-1:] not in ("", "\n")) + f"--- {name} ---\n{part}"
    return text


def diff(label: Message, how: Matching, *texts: str) -> Diff:
    same = first_difference(*texts)
    shown = [excerpt(text, same) for text in texts]
    if how.mode == "exact":
        shown = [re.sub(r"(?m)[ \t]+$", lambda end: end[0].translate(_BLANK_SIGNS), text) for text in shown]
    return Diff(label, *shown)


def excerpt(text: str, around: int = 0) -> str:
    start = max(0, around - MOST_SHOWN // 2) if around > MOST_SHOWN - 500 else 0
    end = start + MOST_SHOWN
    return "[…]" * bool(start) + text[start:end] + "[…]\n" * (end < len(text))


def _output_label(deck: ConsoleCase) -> Message:
    return msg("What it printed") if deck.dialogue is None else msg("The dialogue, with typed lines in « »")
