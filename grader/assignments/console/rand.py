"""A case's scripted random numbers."""

import re

from grader.model.messages import msg

RAND_MAX = 2**31 - 1
# Beyond its square root, no value need be both the right remainder and the right share of the range.
MOST_CHOICES = 40_000
MOST_VALUES = 5000  # they travel in an environment variable

_ENTRY = re.compile(r"([0-9]{1,10})(?:/([0-9]{1,10}))?")


def raw_values(script: str) -> list[int]:
    """`7` is the raw value 7. `2/6` is outcome 2 of 0 to 5, whether a program takes a remainder or scales."""
    values = []
    for entry in script.replace(",", " ").split():
        if not (written := _ENTRY.fullmatch(entry)) or int(written[1]) > RAND_MAX:
            raise ValueError(
                msg("`rand` can't hold {entry}; write a raw value, or an outcome like 2/6", entry=entry[:40])
            )
        value = int(written[1])
        if written[2]:
            if not value < (choices := int(written[2])) <= MOST_CHOICES:
                raise ValueError(
                    msg(
                        "`rand` can't hold {entry}; outcomes count from 0, out of at most {limit}",
                        entry=entry,
                        limit=MOST_CHOICES,
                    )
                )
            middle = (2 * value + 1) * (RAND_MAX + 1) // (2 * choices) - choices // 2
            value = middle + (value - middle) % choices
        values.append(value)
    if len(values) > MOST_VALUES:
        raise ValueError(msg("`rand` holds more than the limit of {limit} values", limit=MOST_VALUES))
    return values
