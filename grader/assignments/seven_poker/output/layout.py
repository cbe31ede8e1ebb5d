"""What a printout says, apart from which cards it names. Most of a submission's printouts share one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import pairwise

from grader.assignments.seven_poker.output.tokens import CLOSING_DENIAL, Token
from reference.cards import Card
from reference.seven_poker.hands import RUN, Combination
from reference.seven_poker.rules import SEATS, USER

Line = list[Token]  # a card's value is its place among the printout's cards

_DESCRIBING = frozenset({"card", "combination", "table", "cards"})


@dataclass
class Row:
    """Cards printed side by side."""

    seat: int | None
    places: list[int]
    # A card or two after a combination, as in "One Pair, S9", describe it and claim to be no hand.
    describes: bool
    combination: int | None = None  # named on the same line


@dataclass
class Layout:
    rows: list[Row] = field(default_factory=list)
    other_cards: list[Card] = field(default_factory=list)  # found between the printout's main cards
    winners: list[int] = field(default_factory=list)
    combinations: list[int] = field(default_factory=list)  # named as the winner's
    said_dead: list[int] = field(default_factory=list)
    said_to_have: dict[int, set[int]] = field(default_factory=dict)  # by lines such as "Player 2 has Flush"
    unknown: Counter[int | None] = field(default_factory=Counter)  # words and numbers not read, by seat
    # Whether something that was not read may be the winner, or the winner's combination.
    may_name_winner: bool = False
    may_name_combination: bool = False

    @cached_property
    def is_plain_table(self) -> bool:
        """Whether it lists the user's cards and claims nothing more."""
        plain = all(row.seat in (USER, None) and not row.combination for row in self.rows)
        return plain and not self.unknown and not self.other_cards


def lay_out(gaps: Sequence[Iterable[Token | Card]]) -> Layout:
    """`gaps` holds the tokens before the first card, between each two, and after the last."""
    layout = Layout()
    lines: list[Line] = [line := []]
    for place, gap in enumerate(gaps):
        for token in gap:
            if isinstance(token, Card):
                line.append(_card_at(len(gaps) - 1 + len(layout.other_cards)))
                layout.other_cards.append(token)
            elif token.kind == "newline":
                lines.append(line := [])
            else:
                line.append(token)
        line.append(_card_at(place))
    line.pop()
    lines = [_with_implied_seats(line) for line in lines if line]
    kinds_by_line = [{token.kind for token in line} for line in lines]

    announcements = _announcements(lines, kinds_by_line)
    layout.winners = list(dict.fromkeys(announcements.values()))
    _read_hands(layout, lines, announcements)
    _read_combinations(layout, lines, kinds_by_line, announcements)
    for line, kinds in zip(lines, kinds_by_line, strict=True):
        if not kinds & {"denial", "number", "card", "winner", "wins"}:
            layout.said_dead += [a.value for a, b in pairwise(line) if (a.kind, b.kind) == ("seat", "dead")]
        if len(line) == 2 and [token.kind for token in line] == ["seat", "combination"]:
            layout.said_to_have.setdefault(line[0].value, set()).add(line[1].value)
        if "unknown" in kinds and not kinds & {"card", "dead"}:
            about_money = "amount" in kinds and "combination" not in kinds
            layout.may_name_winner |= bool(kinds & {"seat", "combination", "winner"}) and not about_money
    return layout


@cache
def _card_at(place: int) -> Token:
    return Token("card", place)


def _with_implied_seats(line: Line) -> Line:
    """Reads "2: <a hand>" and "Winner: 2" as seats, and a "Player" with no number as the user."""
    if line[0].kind == "seat" or "seat" in (kinds := [token.kind for token in line]):
        return line
    for place, (before, kind, after) in enumerate(zip(["", *kinds], kinds, [*kinds[1:], ""], strict=False)):
        heads_hand = not before and kinds.count("number") == 1 and kinds.count("card") >= RUN
        if kind == "number" and (before == "winner" or (heads_hand and line[place].value in SEATS)):
            line[place] = Token("seat", line[place].value)
        elif kind == "player" and (before == "winner" or (not before and after in (*_DESCRIBING, "wins"))):
            line[place] = Token("seat", USER)
    return line


def _announcements(lines: Sequence[Line], kinds_by_line: Sequence[set[str]]) -> dict[int, int]:
    """The seat that a line names as the winner, by line. Loose wording counts only if there is no other."""
    firm: dict[int, int] = {}
    loose: dict[int, int] = {}
    for number, line in enumerate(lines):
        if kinds_by_line[number].isdisjoint(("winner", "wins")):
            continue
        kinds = [token.kind for token in line]
        words = [token for token in line if token.kind not in _DESCRIBING and token.kind != "player"]
        for seat in _seats_beside_label(words):
            firm.setdefault(number, seat)
        if "denial" in kinds or any(a in ("amount", "number") and b == "wins" for a, b in pairwise(kinds)):
            continue  # 9900 won is money
        for at, nearby in enumerate(lines[number : number + 2], number):
            if (seats := [token.value for token in nearby if token.kind == "seat"]) and not loose:
                loose[at] = seats[0]
    return firm or loose


def _seats_beside_label(words: Line) -> Iterator[int]:
    padded = [Token(""), Token(""), *words, Token(""), Token("")]
    windows = zip(*(padded[start:] for start in range(5)), strict=False)
    for place, (earlier, before, label, after, later) in enumerate(windows):
        rest = words[place + 1 + (label.kind == "winner" and after.kind == "seat") :]
        closing = next((token for token in rest if token.kind != "unknown"), None)
        if "denial" in (earlier.kind, before.kind, after.kind) or closing == CLOSING_DENIAL:
            continue
        if label.kind == "winner" and "seat" in (after.kind, before.kind):
            yield (after if after.kind == "seat" else before).value
        # "Player 0 wins: 3" and "Player 0 won 120 games" are tallies.
        elif (
            label.kind == "wins"
            and before.kind == "seat"
            and after.kind != "number"
            and later.kind != "denial"
        ):
            yield before.value
        elif label.kind == "wins" and not before.kind and after.kind == "seat" and later.kind != "number":
            yield after.value


def _read_hands(layout: Layout, lines: Sequence[Line], announcements: dict[int, int]) -> None:
    """A card belongs to the seat named last."""
    seat: int | None = None
    for number, line in enumerate(lines):
        row: Row | None = None
        last_row: Row | None = None
        named: int | None = None
        if line[0].kind == "player":
            seat = None  # one whose number can't be read
        for kind, value in line:
            if kind == "card":
                if row is None:
                    if last_row and last_row.combination == Combination.TOP:
                        last_row.combination = None  # "top card: SA" names no combination
                    last_row = row = Row(seat, [], named is not None, named)
                    layout.rows.append(row)
                row.places.append(value)
                row.describes &= len(row.places) <= 2
                continue
            row = row if kind == "number" else None
            if kind == "seat":
                seat, named, last_row = value, None, None
            elif kind == "winner" and layout.winners and number not in announcements:
                seat = layout.winners[0]
            elif kind == "combination":
                if last_row and named is None:
                    last_row.combination = value
                named = value
            elif kind in ("unknown", "number"):
                layout.unknown[seat] += 1


def _read_combinations(
    layout: Layout, lines: Sequence[Line], kinds_by_line: Sequence[set[str]], announcements: dict[int, int]
) -> None:
    """The winner's combination is on the winner's line; or else below it; or else beside that seat above."""
    if not layout.winners:
        return
    winner, first = layout.winners[0], min(announcements)
    beside: list[int] = []
    below: list[int] = []
    above: list[int] = []
    seat: int | None = None
    for number, line in enumerate(lines):
        about_winner = number in announcements or "winner" in kinds_by_line[number]
        seat = winner if about_winner else seat
        named = []
        for kind, value in line:
            if kind == "card":
                continue
            if kind == "seat":
                seat = value
            elif kind == "combination" and seat == winner:
                named.append(value)
            elif kind in ("unknown", "number") and number in announcements:
                layout.may_name_combination = True
        # "Top" is also a plain word, as in "Straight, top card S9".
        named.sort(key=lambda name: name == Combination.TOP)
        (beside if about_winner else below if number > first else above).extend(named[:1])
    below.sort(key=lambda name: name == Combination.TOP)
    layout.combinations = beside or below[:1] or above[-1:]
