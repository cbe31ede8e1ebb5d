"""A case's `rand`: what the program's random numbers are to be, in order."""

import re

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
            raise ValueError(f"`rand` can't hold {entry[:40]}; write a raw value, or an outcome like 2/6")
        value = int(written[1])
        if written[2]:
            if not value < (choices := int(written[2])) <= MOST_CHOICES:
                raise ValueError(
                    f"`rand` can't hold {entry}; outcomes count from 0, out of at most {MOST_CHOICES}"
                )
            middle = (2 * value + 1) * (RAND_MAX + 1) // (2 * choices) - choices // 2
            value = middle + (value - middle) % choices
        values.append(value)
    if len(values) > MOST_VALUES:
        raise ValueError(f"`rand` holds more than the limit of {MOST_VALUES} values")
    return values
