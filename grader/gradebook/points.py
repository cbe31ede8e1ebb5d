"""Points as a person types them, checked the same way on the review page and in a sheet."""

import re
import unicodedata

from grader.gradebook.marks import TOTAL, Points
from grader.model.errors import UsageError
from grader.model.messages import Message, msg
from grader.model.result import Result


class Refusal(UsageError):
    """A mark that can't be accepted as it was entered."""

    def __init__(self, message: Message) -> None:
        super().__init__(message.say())
        self.message = message


def maxima(result: Result) -> dict[str, float]:
    """By subject: each item, and the final score."""
    items = {f"item:{item.id}": item.max_points for item in result.items}
    return {**items, TOTAL: round(sum(items.values()), 6)}


def automatic(result: Result, subject: str) -> float | None:
    """A missing automatic score counts as 0 here, so that its arrival is noticed."""
    if subject == TOTAL:
        return result.auto_score or 0
    items = (item for item in result.items if f"item:{item.id}" == subject and item.outcome != "manual")
    return next((item.points or 0 for item in items), None)


def points_for(result: Result, subject: str, text: str) -> Points:
    out_of = maxima(result)[subject]
    return Points(read_points(text, out_of), out_of, automatic(result, subject))


def read_points(text: str, out_of: float) -> float:
    """`8`, `8.5`, `8,5` or `8/10`."""
    number = r"((?:\d+(?:[.,]\d*)?|[.,]\d+)(?:E[+-]\d\d)?)"
    written = re.fullmatch(
        rf"\+?{number}(?:\s*/\s*{number})?\s*점?", unicodedata.normalize("NFKC", text).strip()
    )
    if written:
        points, stated = (float((part or str(out_of)).replace(",", ".")) for part in written.groups())
        if points <= out_of == stated:
            return points
    raise Refusal(msg("“{text}” is not a number from 0 to {maximum}.", text=text, maximum=f"{out_of:g}"))


def require_reason(result: Result, subject: str, why: str) -> None:
    """Only the mark of a manual item may go without one."""
    manual = {f"item:{item.id}" for item in result.items if item.outcome == "manual"}
    if subject not in manual and not why:
        raise Refusal(msg("Say why."))
