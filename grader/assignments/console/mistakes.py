"""The mistakes that any console program can make."""

from collections.abc import Callable, Iterable, Iterator

from grader.assignments.console.comparing import difference, pieces
from grader.assignments.console.rules import Matching
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg

_BY_NUMBERS = Matching(compare="numbers")


def known_mistakes(items: Iterable[str], passes_with_line_end: Callable[[Check], bool]) -> Iterator[Pattern]:
    """The dearest to try comes last."""

    def shown_by(message: Message, test: Callable[[Check], bool]) -> Pattern:
        return Pattern(tuple(items), message, lambda check: None if check.right else test(check))

    def in_output(message: Message, test: Callable[[str, str], bool]) -> Pattern:
        return shown_by(message, lambda it: it.kind == "output" and test(str(it.expected), str(it.observed)))

    yield in_output(msg("The program prints nothing."), lambda wanted, found: not found.strip())
    yield in_output(
        msg("Only spaces or line breaks differ."),
        lambda wanted, found: wanted != found and "".join(wanted.split()) == "".join(found.split()),
    )
    yield in_output(
        msg("Only upper and lower case differ."),
        lambda wanted, found: wanted != found and wanted.casefold().split() == found.casefold().split(),
    )
    yield in_output(
        msg("The answer is there, but words that were not asked for come first."), _follows_a_prompt
    )
    yield in_output(
        msg("The numbers are right, but not the way in which they are printed."), _has_the_numbers
    )
    yield shown_by(
        msg(
            "The program works only if the last line of its input has a line end. "
            "Stop at the end of the input too."
        ),
        passes_with_line_end,
    )


def _follows_a_prompt(wanted: str, found: str) -> bool:
    prompt = found.rstrip().removesuffix(wanted.rstrip())
    is_words = sum(map(str.isalpha, prompt)) > 3 and not prompt[-1].isalnum()
    return bool(wanted.strip()) and prompt != found.rstrip() and is_words and prompt.strip() not in wanted


def _has_the_numbers(wanted: str, found: str) -> bool:
    return (
        wanted != found and bool(pieces(wanted, _BY_NUMBERS)) and not difference(wanted, found, _BY_NUMBERS)
    )
