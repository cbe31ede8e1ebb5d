"""The page that tells students what to write, drawn from the rubric."""

import shlex
from collections.abc import Iterator, Sequence

from grader.assignments.console.comparing import explained
from grader.assignments.console.judging import screen
from grader.assignments.console.rules import ConsoleCase, ConsoleRules
from grader.judging.assignment import Files, Handout
from grader.model.messages import Locale, Message, msg, verbatim

LONGEST_EXAMPLE = 2000


def handout_page(
    rules: ConsoleRules, files: Files, handout: Handout, trials: Sequence[ConsoleCase], locale: Locale
) -> str:
    paragraphs = _paragraphs(rules, files, handout, trials)
    texts = (each if isinstance(each, str) else each.say(locale) for each in paragraphs)
    return "\n\n".join(filter(None, texts)) + "\n"


def _paragraphs(
    rules: ConsoleRules, files: Files, handout: Handout, trials: Sequence[ConsoleCase]
) -> Iterator[str | Message]:
    rubric = shlex.quote(handout.rubric)
    yield f"# {handout.title}"
    yield rules.task.strip()
    yield msg("Hand in {files}. In this folder, check it and pack it with:", files=", ".join(files.required))
    yield _block(f"grade check . --rubric {rubric}\ngrade pack --id YOUR_ID --rubric {rubric}")
    for item, points in handout.points.items():
        yield msg("## {item} (points: {points:g})", item=item, points=points)
        if check := rules.checks.get(item):
            yield from (verbatim(check.about.strip()), explained(rules.matching(item)))
            yield from _example(next(trial for trial in trials if trial.item == item))
    if rules.withheld:
        yield msg("## Hidden cases")
        yield msg("The self-check lacks these items: {items}.", items=", ".join(rules.withheld))


def _example(trial: ConsoleCase) -> Iterator[str | Message]:
    shown = screen(trial, trial.output or "")
    if len(trial.input + shown) > LONGEST_EXAMPLE:
        return
    if trial.arguments:
        yield from (msg("Command-line arguments"), _block(shlex.join(trial.arguments)))
    if trial.input:
        yield from (msg("Standard input"), _block(trial.input))
    yield msg("Expected output") if trial.dialogue is None else msg("The dialogue, with typed lines in « »")
    yield _block(shown)


def _block(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.removesuffix("\n").split("\n"))
