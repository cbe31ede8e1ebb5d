"""Whether what `show_table` and `show_result` printed is true and complete, however it is worded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Literal

from grader.assignments.seven_poker.codes import combination_name
from grader.assignments.seven_poker.output.layout import Layout, lay_out
from grader.assignments.seven_poker.output.tokens import CACHED, Lexicon, decode, plain_text
from grader.model.messages import Message, msg
from reference.cards import Card, format_cards
from reference.seven_poker.hands import Combination, evaluate
from reference.seven_poker.rules import USER, Rules
from reference.seven_poker.transcript import cards_line, table_line, winner_line

Part = Literal["table", "cards", "winner", "combination"]
Hands = Mapping[int, Sequence[Card]]
Reading = tuple[Layout, list[Card]]
Rate = Callable[[Collection[Card]], int]  # the true combination

MOST_BYTES = 16_000  # from one call: some 200 full lines
_READINGS_KEPT = 16_000  # more than the planned games print
_QUOTED = 120  # characters of a student's line in a message


@dataclass(frozen=True)
class Problem:
    part: Part
    message: Message
    unreadable: bool = False  # something was printed that may be right, so a person should look


@lru_cache(4)
def _vocabulary(rules: Rules) -> tuple[Lexicon, Callable[..., Layout]]:
    """Also the layout of the text between a printout's cards. Both are remembered between submissions."""
    lexicon = Lexicon(rules.spellings)
    return lexicon, lru_cache(CACHED)(lambda *gaps: lay_out([lexicon.tokens(gap) for gap in gaps]))


class OutputReader:
    """Use one for a whole submission: it remembers the notation that it has seen.

    With `trusted`, the student's evaluator is known to be right, so a wrong combination beside any
    hand is a fault of the output.
    """

    def __init__(self, rules: Rules) -> None:
        self._exact = rules.exact_output
        self._rate: Rate = lambda cards: evaluate(cards, rules.ace_low_straight).name
        self.lexicon, self.layout = _vocabulary(rules)
        # A wrong printout is read again for each mistake that may explain it.
        self._readings: dict[bytes, Reading] = {}
        self._usual = 0  # the notation to try first, which changes no verdict

    def check_table(
        self, printed: bytes, face_up: Sequence[Card], hidden: Collection[Card], trusted: bool = False
    ) -> Problem | None:
        if problem := _unfit(printed, "table", "show_table"):
            return problem
        text = plain_text(printed)
        layout, cards = self._read(self.lexicon.notations[self._usual].split(text))
        if layout.is_plain_table and sorted(cards) == sorted(face_up) and not self._exact:
            return None  # as most of a submission's 10,000 tables are
        problems = self._check(
            printed,
            text,
            lambda layout, cards: _table_problems(
                layout, cards, face_up, hidden, self._rate if trusted else None
            ),
        )
        if self._exact and not problems:
            problems = _differences(printed, [("table", table_line(USER, face_up))])
        return problems[0] if problems else None

    def check_result(
        self,
        printed: bytes,
        hands: Hands,
        dead: Hands,
        winner: int | None,
        combination: int | None,
        trusted: bool = False,
    ) -> list[Problem]:
        """At most one problem a part. Where `winner` or `combination` is None, that part is not judged."""
        if problem := _unfit(printed, "cards", "show_result"):
            parts: dict[Part, object] = {"cards": hands, "winner": winner, "combination": combination}
            judged = [part for part, expected in parts.items() if expected is not None]
            return [Problem(part, problem.message, problem.unreadable) for part in judged]

        def judge(layout: Layout, cards: list[Card]) -> Iterator[Problem]:
            yield from _hand_problems(layout, cards, hands, dead)
            if winner is not None and layout.winners != [winner]:
                yield _wrong_winner(layout, winner)
            if combination is not None and set(layout.combinations) != {combination}:
                yield _wrong_combination(layout, combination)
            if trusted:
                yield from _false_combinations(layout, cards, hands, self._rate)

        problems = self._check(printed, plain_text(printed), judge)
        if self._exact and not problems:
            lines: list[tuple[Part, str]] = [
                ("cards", cards_line(seat, hands[seat])) for seat in sorted(hands)
            ]
            seat, name = self.announced(printed)
            return _differences(
                printed, [*lines, ("winner", winner_line(seat or USER, name or Combination.TOP))]
            )
        return list({problem.part: problem for problem in reversed(problems)}.values())[::-1]

    def announced(self, printed: bytes) -> tuple[int | None, int | None]:
        """The seat and the combination named as the winner's."""
        layout, _ = self.read(printed)
        return next(iter(layout.winners), None), next(iter(layout.combinations), None)

    def read(self, printed: bytes) -> Reading:
        """In the likeliest notation."""
        if known := self._readings.get(printed):
            return known
        return self._likeliest(printed, self._splits(plain_text(printed[:MOST_BYTES])))

    def cards_in(self, printed: bytes) -> set[Card]:
        return set(self.read(printed)[1])

    def notation_of(self, text: str) -> int:
        splits = self._splits(text)
        return splits.index(max(splits, key=_likelihood))

    def _check(
        self, printed: bytes, text: str, judge: Callable[[Layout, list[Card]], Iterable[Problem]]
    ) -> list[Problem]:
        """Nothing, if the text is right read either suit first or rank first."""
        notations, splits = self.lexicon.notations, [[""], [""]]
        for notation in (self._usual, 1 - self._usual):
            splits[notation] = notations[notation].split(text)
            layout, cards = self._read(splits[notation])
            # Read the wrong way, "♣ 5 ♥ 6 ♠ 7" loses a card, which might be the very one that is false.
            lost_a_card = layout.unknown and len(notations[1 - notation].findall(text)) > len(cards)
            if not lost_a_card and not any(judge(layout, cards)):
                self._usual = 1 - notation if 2 * len(layout.other_cards) > len(cards) else notation
                return []
        return list(judge(*self._likeliest(printed, splits)))

    def _likeliest(self, printed: bytes, splits: list[list[str]]) -> Reading:
        reading = self._read(max(splits, key=_likelihood))
        if len(self._readings) < _READINGS_KEPT:
            self._readings[printed] = reading
        return reading

    def _splits(self, text: str) -> list[list[str]]:
        return [notation.split(text) for notation in self.lexicon.notations]

    def _read(self, parts: list[str]) -> Reading:
        layout = self.layout(*parts[::2])
        return layout, [*map(self.lexicon.card, parts[1::2]), *layout.other_cards]


def _likelihood(parts: list[str]) -> tuple[int, int]:
    """The likeliest reading has the most cards, and then the most tightly written."""
    return len(parts), -len("".join(parts[1::2]))


def _unfit(printed: bytes, part: Part, function: str) -> Problem | None:
    if not printed or printed.isspace():
        return Problem(part, msg("{function} printed nothing.", function=function))
    if len(printed) > MOST_BYTES:
        return Problem(
            part, msg("{function} printed more than {most} bytes.", function=function, most=MOST_BYTES)
        )
    if 0 in printed or 0xFF in printed:
        return Problem(part, msg("{function} printed bytes that are not text.", function=function), True)
    return None


def _table_problems(
    layout: Layout, cards: list[Card], face_up: Sequence[Card], hidden: Collection[Card], rate: Rate | None
) -> Iterator[Problem]:
    others = set(cards).difference(face_up)
    if others and (secret := others.intersection(hidden)):
        yield Problem("table", msg("The table shows {cards}, which must stay hidden.", cards=_listed(secret)))
    for row in layout.rows:
        shown = [cards[place] for place in row.places]
        if others and not row.describes and (wrong := others.intersection(shown)):
            yield Problem(
                "table",
                msg(
                    "The table shows {cards}, which is not among the user's face-up cards.",
                    cards=_listed(wrong),
                ),
            )
        if row.seat not in (USER, None):
            yield Problem(
                "table",
                msg("The user's table is printed as Player {seat}'s; the user is Player 0.", seat=row.seat),
            )
        if len(set(shown)) < len(shown):
            yield _repetition("table", shown)
        # A better combination may be true of the user's whole hand.
        if rate and row.combination and row.combination < rate(face_up):
            yield _misnamed("table", face_up, row.combination, rate)
    if missing := set(face_up).difference(cards):
        if not others and layout.unknown.total() >= len(missing):
            yield _unread("table", missing)
        else:
            yield Problem("table", msg("The table leaves out {cards}.", cards=_listed(missing)))


def _hand_problems(layout: Layout, cards: list[Card], hands: Hands, dead: Hands) -> Iterator[Problem]:
    everything = set(cards)
    for seat, hand in dead.items():
        if not everything.isdisjoint(hand) and (
            secret := everything.intersection(hand).difference(*hands.values())
        ):
            yield Problem(
                "cards",
                msg(
                    "Player {seat} is dead, yet the result shows its {cards}.",
                    seat=seat,
                    cards=_listed(secret),
                ),
            )
    shown: dict[int | None, set[Card]] = {}
    for row in layout.rows:
        listed = [cards[place] for place in row.places]
        distinct = set(listed)
        if len(distinct) < len(listed):
            yield _repetition("cards", listed)
        if row.describes:
            continue
        shown[row.seat] = shown[row.seat] | distinct if row.seat in shown else distinct
        if row.seat is not None and (wrong := distinct.difference(hands.get(row.seat, ()))):
            yield Problem(
                "cards",
                msg(
                    "Player {seat} is shown with {cards}, which it does not hold.",
                    seat=row.seat,
                    cards=_listed(wrong),
                ),
            )
    for seat, hand in hands.items():
        if missing := set(hand).difference(shown.get(seat, ())):
            yield _incomplete(layout, seat, missing, shown)
    if None in shown and (wrong := shown[None].difference(*hands.values())):
        yield Problem(
            "cards", msg("The result shows {cards}, which no living player holds.", cards=_listed(wrong))
        )
    seats = iter([row.seat for row in layout.rows])
    if not all(seat in seats for seat in sorted(hands)):
        yield Problem("cards", msg("The hands are not printed in seat order."))
    for seat in layout.said_dead:
        if seat in hands:
            yield Problem("cards", msg("Player {seat} is said to be dead, but is alive.", seat=seat))


def _incomplete(
    layout: Layout, seat: int, missing: set[Card], shown: Mapping[int | None, set[Card]]
) -> Problem:
    if missing <= shown.get(None, set()):
        return Problem(
            "cards", msg("The result does not say whose cards {cards} are.", cards=_listed(missing)), True
        )
    if (layout.unknown[seat] if shown else layout.unknown.total()) >= len(missing):
        return _unread("cards", missing)
    return Problem(
        "cards", msg("The result leaves out Player {seat}'s {cards}.", seat=seat, cards=_listed(missing))
    )


def _wrong_winner(layout: Layout, winner: int) -> Problem:
    if not layout.winners:
        return Problem("winner", msg("No line that names the winner was found."), layout.may_name_winner)
    named = next(seat for seat in layout.winners if seat != winner)
    return Problem(
        "winner",
        msg("Player {named} is named as the winner, but Player {seat} won.", named=named, seat=winner),
        # Beside the right announcement, words that were not read may well take the other back.
        winner in layout.winners and bool(layout.unknown),
    )


def _wrong_combination(layout: Layout, combination: int) -> Problem:
    if not layout.combinations:
        unreadable = layout.may_name_combination if layout.winners else layout.may_name_winner
        return Problem("combination", msg("The winner's combination was not found."), unreadable)
    named = next(name for name in layout.combinations if name != combination)
    message = msg(
        "The winner's combination is printed as {named}, but it is {right}.",
        named=combination_name(named),
        right=combination_name(combination),
    )
    return Problem("combination", message)


def _false_combinations(layout: Layout, cards: list[Card], hands: Hands, rate: Rate) -> Iterator[Problem]:
    for seat, names in layout.said_to_have.items():
        if seat in hands and rate(hands[seat]) not in names:
            yield _misnamed("combination", hands[seat], min(names), rate)
    for row in layout.rows:
        hand = {cards[place] for place in row.places}
        # A shorter row may be a part of the hand that the combination is of.
        whole = len(hand) == len(
            {cards[p] for other in layout.rows if other.seat == row.seat for p in other.places}
        )
        if row.combination is not None and whole and not row.describes and row.combination != rate(hand):
            yield _misnamed("combination", hand, row.combination, rate)


def _differences(printed: bytes, lines: Sequence[tuple[Part, str]]) -> list[Problem]:
    expected = [(part, line + "\n") for part, line in lines]
    for wanted, line in zip_longest(expected, decode(printed).splitlines(keepends=True)):
        part, text = wanted or (lines[-1][0], "")
        if line != text:
            message = msg(
                "The output must match exactly: expected {expected}, but found {found}.",
                expected=repr(text),
                found=repr((line or "")[:_QUOTED]),
            )
            return [Problem(part, message)]
    return []


def _repetition(part: Part, cards: Sequence[Card]) -> Problem:
    twice = {card for card in set(cards) if cards.count(card) > 1}
    return Problem(part, msg("One line shows {cards} more than once.", cards=_listed(twice)))


def _misnamed(part: Part, cards: Collection[Card], named: int, rate: Rate) -> Problem:
    right = combination_name(rate(cards))
    message = msg(
        "{cards} is called {named}, but it is {right}.",
        cards=_listed(cards),
        named=combination_name(named),
        right=right,
    )
    return Problem(part, message)


def _unread(part: Part, missing: Iterable[Card]) -> Problem:
    return Problem(
        part,
        msg("{cards} was not found; some of the output could not be read.", cards=_listed(missing)),
        True,
    )


def _listed(cards: Iterable[Card]) -> str:
    return format_cards(sorted(cards, reverse=True))
