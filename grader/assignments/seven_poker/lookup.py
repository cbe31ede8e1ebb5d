"""The AI's evaluator as a table, so that a kit can ship it as source and give no solution away.

The table is a decision diagram, generated from the reference. A walk reads how many cards are held of
each rank, from the ace down, and ends at an answer. One walk reads all the cards, and one more reads
each suit alone; the highest answer stands.

Generating it takes a second, so it is stored. After changing the reference, store it again:
python -m grader.assignments.seven_poker.lookup
"""

import json
import re
import textwrap
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from string import Template

from reference.cards import RANKS, SPADE, SUITS, Card
from reference.seven_poker.hands import RUN, Condition, evaluate

_KIT = Path(__file__).parent / "kit"
STORED = Path(__file__).with_suffix(".json")
_MOST_CARDS = 7
_WIDTH = len(SUITS) + 1  # entries a node: one for each count of a rank
# An entry is the offset of a node, or this bit and three hexadecimal digits: name, num and pair.
ANSWER = 0x8000
_WALK = "def _walk(entry, row):\n"
_WATCHED_WALK = f"forbidden = bool\n\n\n{_WALK}    if forbidden():\n        return {ANSWER | 2 << 4}\n"

Counts = tuple[int, ...]  # by rank, from the ace down


@cache
def cpp_lookup(ace_low: bool = False) -> str:
    """The text of `lookup.h`."""
    table, roots = diagram(ace_low)
    entries = "\n".join(
        f"    {line}" for line in re.findall(r"(.{1,104})(?: |$)", ", ".join(map(str, table)))
    )
    return _fill("cpp/lookup.h.in", entries, roots)


@cache
def python_lookup(ace_low: bool = False, watched: bool = False) -> str:
    """The text of `lookup.py`. The driver's copy is `watched`: it asks before each walk of the table."""
    table, roots = diagram(ace_low)
    # Python takes far longer to compile a list of numbers than a string.
    digits = "".join(f"{entry:04x}" for entry in table)
    entries = "\n".join(digits[start : start + 108] for start in range(0, len(digits), 108))
    text = _fill("python/lookup.py.in", entries, roots)
    return text.replace(_WALK, _WATCHED_WALK) if watched else text


def _fill(template: str, entries: str, roots: list[int]) -> str:
    text = (_KIT / template).read_text(encoding="utf-8")
    return Template(text).substitute(entries=entries, all_root=roots[0], suit_root=roots[1])


@cache
def diagram(ace_low: bool) -> tuple[list[int], list[int]]:
    """The entries, and where the walks start: that of all the cards, and that of one suit."""
    table, roots = json.loads(STORED.read_bytes())[ace_low]
    return table, roots


def generated() -> str:
    """The text of `STORED`: the diagram without the ace-low straight, and then with it."""
    diagrams = []
    for ace_low in (False, True):
        nodes: dict[tuple[int, ...], int] = {}
        roots = [
            _walks((), len(SUITS), partial(_of_mixed_suits, ace_low), nodes),
            _walks((), 1, partial(_of_one_suit, ace_low), nodes),
        ]
        diagrams.append([[entry for node in nodes for entry in node], roots])
    return textwrap.fill(json.dumps(diagrams), 110) + "\n"


def _walks(
    counts: Counts, most: int, answer: Callable[[Counts], int], nodes: dict[tuple[int, ...], int]
) -> int:
    """The entry for every hand that starts with `counts`. Equal nodes are shared through `nodes`."""
    room = _MOST_CARDS - sum(counts)
    if not room or len(counts) == len(RANKS):
        return answer(counts)
    children = [_walks((*counts, count), most, answer, nodes) for count in range(min(most, room) + 1)]
    if children[0] & ANSWER and len(set(children)) == 1:
        return children[0]
    children += children[-1:] * (_WIDTH - len(children))
    return nodes.setdefault(tuple(children), len(nodes) * _WIDTH)


def _ranks(counts: Counts) -> list[int]:
    return [rank for rank, count in zip(reversed(RANKS), counts, strict=False) for _ in range(count)]


def _of_mixed_suits(ace_low: bool, counts: Counts) -> int:
    hand = [Card(rank, SUITS[place % len(SUITS)]) for place, rank in enumerate(_ranks(counts))]
    return _packed(evaluate(hand, ace_low)) if hand else ANSWER


def _of_one_suit(ace_low: bool, counts: Counts) -> int:
    hand = [Card(rank, SPADE) for rank in _ranks(counts)]
    return _packed(evaluate(hand, ace_low)) if len(hand) >= RUN else ANSWER


def _packed(condition: Condition) -> int:
    name, num, _, pair = condition
    return ANSWER | name << 8 | num << 4 | pair


if __name__ == "__main__":
    STORED.write_text(generated(), encoding="utf-8")
