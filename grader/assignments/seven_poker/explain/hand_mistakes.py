"""Known misconceptions about hands. One is named only if it predicts every answer observed."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property, partial

from grader.assignments.seven_poker.cases.situations import (
    FLUSH,
    FOUR,
    FULL_HOUSE,
    PAIR,
    ROYAL,
    STRAIGHT,
    STRAIGHT_FLUSH,
    TOP,
    TRIPLE,
    TWO_PAIR,
)
from grader.assignments.seven_poker.codes import NOTHING, decode, suit_name
from grader.assignments.seven_poker.judge.hand import MINE, TABLE, Reading, right_answer, wrong_fields
from grader.messages import Message, msg
from reference.cards import ACE, RANK_NAMES, SUITS, Card
from reference.seven_poker.hands import RUN, Combination, Condition, evaluate

_WHEEL = {ACE, 2, 3, 4, 5}
_WRAPS = [{13, ACE, 2, 3, 4}, {12, 13, ACE, 2, 3}, {11, 12, 13, ACE, 2}]
_RUNS = (STRAIGHT, STRAIGHT_FLUSH, ROYAL)


class Hand:
    """One answer, and the facts about its cards that misconceptions turn on."""

    def __init__(self, reading: Reading, top_suit: bool) -> None:
        self.reading, self.cards = reading, decode(reading.cards)
        self.right, self.said = right_answer(reading.cards, top_suit), reading.observed
        self.name = self.right.name

    @cached_property
    def counts(self) -> Counter[int]:
        return Counter(card.num for card in self.cards)

    @cached_property
    def suited(self) -> list[int]:
        """The ranks of the commonest suit, in the order held."""
        suit = max(SUITS, key=[card.shape for card in self.cards].count)
        return [card.num for card in self.cards if card.shape == suit]

    @cached_property
    def run_ranks(self) -> set[int]:
        return set(self.suited if self.name >= FLUSH else self.counts)

    @property
    def run(self) -> range:
        return range(self.right.num, self.right.num + RUN)

    def held(self, times: int) -> list[int]:
        return sorted(rank for rank, count in self.counts.items() if count == times)

    def suits_of(self, rank: int) -> list[int]:
        return [card.shape for card in self.cards if card.num == rank]

    def says(self, **fields: int) -> bool:
        """Whether the answer is the right one but for these fields; a new `num` may bring a new `shape`."""
        wrong = wrong_fields(self.right._replace(**fields), self.said)
        return not wrong or (wrong == ("shape",) and fields.get("num", self.right.num) != self.right.num)

    def describes(self, cards: Sequence[Card]) -> bool:
        wrong = wrong_fields(evaluate(cards) if cards else NOTHING, self.said)
        return not wrong or (wrong == ("shape",) and self.said.name == STRAIGHT)

    def missed(self, applies: object) -> bool | None:
        return self.said.name < self.name if applies else None

    def seen(self, applies: object, *names: int) -> bool | None:
        return self.said.name in names if applies and self.name < max(names) else None


# Whether the answer is what the misconception predicts, or None for a hand that it has no bearing on.
Test = Callable[[Hand], bool | None]
Misconception = tuple[Message, Test]


def name_mistake(wrong: Sequence[Reading], everything: Sequence[Reading], top_suit: bool) -> Message | None:
    hands = [Hand(reading, top_suit) for reading in {(r.member, r.cards): r for r in wrong}.values()]
    members = {reading.member for reading in wrong}
    others: list[Hand] = []
    for message, test in _candidates(hands[0]):
        if all(map(test, hands)):
            others = others or [
                Hand(reading, top_suit)
                for reading in everything
                if reading.member in members
                and not wrong_fields(right_answer(reading.cards, top_suit), reading.observed)
            ]
            if not any(test(hand) is False for hand in others):
                return message
    return None


def _candidates(example: Hand) -> Iterator[Misconception]:
    yield from _wrong_cards()
    yield from _runs()
    yield from _flushes()
    yield from _groups()
    yield from _wrong_values(example)
    yield from _wrong_names(example)


def _wrong_cards() -> Iterator[Misconception]:
    def step_cards(hand: Hand, field: str) -> tuple[Card, ...]:
        reading = hand.reading
        return decode(getattr(reading.game.steps[reading.at - (reading.member == MINE)], field))

    def of(member: str, test: Test) -> Test:
        return lambda hand: test(hand) if hand.reading.member == member else None

    def without(unseen: Callable[[Card], bool]) -> Test:
        return lambda h: (
            h.describes(seen) if (seen := [card for card in h.cards if not unseen(card)]) else True
        )

    yield msg("`table` is never filled in."), of(TABLE, lambda h: h.said == NOTHING)
    yield msg("`mine` is never filled in."), of(MINE, lambda h: h.said == NOTHING)
    yield (
        msg("`table` describes all of the user's cards, not only the face-up ones."),
        of(TABLE, lambda h: h.describes(step_cards(h, "hand"))),
    )
    yield (
        msg("`mine` describes only the face-up cards."),
        of(MINE, lambda h: h.describes(step_cards(h, "face_up"))),
    )
    yield msg("`mine` is not updated for the last card."), of(MINE, lambda h: h.describes(h.cards[:-1]))
    yield msg("Only the first five cards are evaluated."), lambda h: h.describes(h.cards[:RUN])
    yield msg("Only the five highest cards are evaluated."), lambda h: h.describes(sorted(h.cards)[-RUN:])
    yield msg("Only the five lowest cards are evaluated."), lambda h: h.describes(sorted(h.cards)[:RUN])
    yield msg("The newest card is left out."), lambda h: h.describes(h.cards[:-1]) or len(h.cards) == 1
    yield msg("The first card is left out."), lambda h: h.describes(h.cards[1:]) or len(h.cards) == 1
    yield msg("Aces are skipped, as by a loop that stops at the king."), without(lambda card: card.num == ACE)
    yield (
        msg("Twos are skipped, as by a loop that stops one rank early."),
        without(lambda card: card.num == 2),
    )
    for suit in SUITS:
        yield msg("Cards of {suit} are skipped.", suit=suit_name(suit)), without(partial(_is_of, suit))


def _is_of(suit: int, card: Card) -> bool:
    return card.shape == suit


def _runs() -> Iterator[Misconception]:
    def longer(hand: Hand) -> bool:
        return hand.name in _RUNS and hand.right.num - 1 in hand.run_ranks

    def lowest_five(hand: Hand) -> bool | None:
        lowest = min(
            low for low in range(2, hand.right.num + 1) if hand.run_ranks >= {*range(low, hand.right.num)}
        )
        return hand.says(name=min(hand.name, STRAIGHT_FLUSH), num=lowest) if longer(hand) else None

    def spans_five(hand: Hand) -> bool:
        ranks = sorted(card.num for card in hand.cards)
        return any(high - low == RUN - 1 for low, high in zip(ranks, ranks[RUN - 1 :], strict=False))

    def straight(hand: Hand, applies: object) -> bool | None:
        return hand.missed(hand.name == STRAIGHT and applies)

    def ace_low(hand: Hand, runs: Sequence[set[int]]) -> bool | None:
        return hand.seen(hand.name < STRAIGHT and any(run <= hand.counts.keys() for run in runs), STRAIGHT)

    def suited_ace_low(hand: Hand, runs: Sequence[set[int]]) -> bool | None:
        return (
            hand.seen(any(run <= {*hand.suited} for run in runs), STRAIGHT_FLUSH, ROYAL)
            if hand.name == FLUSH
            else None
        )

    yield msg("A-2-3-4-5 is being counted as a straight."), lambda h: ace_low(h, [_WHEEL])
    yield (
        msg("A-2-3-4-5 of one suit is being counted as a straight flush."),
        lambda h: suited_ace_low(h, [_WHEEL]),
    )
    wraps = msg("Straights wrap round from the ace to the two, as in Q-K-A-2-3.")
    for runs in (_WRAPS, [_WHEEL, *_WRAPS], _WRAPS[1:2]):
        yield wraps, partial(ace_low, runs=runs)
        yield wraps, partial(suited_ace_low, runs=runs)
    yield msg("10-J-Q-K-A is not being counted as a straight."), lambda h: _run_at(h, 10)
    yield msg("2-3-4-5-6 is not being counted as a straight."), lambda h: _run_at(h, 2)
    broken = msg("A pair inside a run breaks the straight.")
    for inside in (slice(1, -1), slice(0, -1), slice(1, None), slice(None)):
        yield broken, partial(_pair_breaks, inside)
    yield msg("A run of more than five cards is missed."), lambda h: h.missed(longer(h))
    yield msg("In a run of six or seven, the lowest five are taken."), lowest_five
    yield (
        msg("A straight is missed when a higher card is held as well."),
        lambda h: straight(h, max(h.counts) > h.run[-1]),
    )
    yield (
        msg("A straight is missed when a lower card is held as well."),
        lambda h: straight(h, min(h.counts) < h.run[0]),
    )
    yield (
        msg("Four ranks in a row are being counted as a straight."),
        lambda h: h.seen(_has_run(h.counts, 4), STRAIGHT),
    )
    yield (
        msg("Five cards within five ranks are taken for a straight, even with a pair among them."),
        lambda h: h.seen(spans_five(h), STRAIGHT),
    )
    yield (
        msg("A triple is tested before a straight."),
        lambda h: h.said.name == TRIPLE if h.name == STRAIGHT and h.held(3) else None,
    )
    yield (
        msg("Two pair is tested before a straight."),
        lambda h: h.said.name == TWO_PAIR if h.name == STRAIGHT and len(h.held(2)) > 1 else None,
    )


def _run_at(hand: Hand, lowest: int) -> bool | None:
    if hand.name not in _RUNS or hand.right.num != lowest:
        return None
    return (
        hand.said.name < hand.name or hand.said.num != lowest
        if hand.name != ROYAL
        else hand.said.name < ROYAL
    )


def _pair_breaks(inside: slice, hand: Hand) -> bool | None:
    if hand.name != STRAIGHT or not any(hand.counts[rank] > 1 for rank in hand.run[inside]):
        return None
    return hand.said.name < STRAIGHT or hand.said.num < hand.right.num


def _has_run(ranks: Container[int], length: int) -> bool:
    return any(all(low + step in ranks for step in range(length)) for low in range(2, ACE))


def _flushes() -> Iterator[Misconception]:
    def flush(test: Test) -> Test:
        return lambda hand: test(hand) if hand.name == FLUSH else None

    def plain_run(hand: Hand) -> int:
        return max(low for low in range(2, ACE) if all(low + step in hand.counts for step in range(RUN)))

    def by_plain_run(hand: Hand) -> bool | None:
        if hand.name != STRAIGHT_FLUSH or plain_run(hand) == hand.right.num:
            return None
        return hand.said.name != STRAIGHT_FLUSH or hand.said.num == plain_run(hand)

    combined = msg("A straight and a flush made of different cards are combined into a straight flush.")
    yield combined, flush(lambda h: h.seen(_has_run(h.counts, RUN), STRAIGHT_FLUSH, ROYAL))
    yield (
        combined,
        lambda h: (
            by_plain_run(h) if h.name != FLUSH else h.seen(_has_run(h.counts, RUN), STRAIGHT_FLUSH, ROYAL)
        ),
    )
    yield msg("A straight flush is sought only in the highest straight, whatever its suits."), by_plain_run
    yield (
        msg("A straight is tested before a flush."),
        flush(lambda h: h.said.name == STRAIGHT if _has_run(h.counts, RUN) else None),
    )
    yield (
        msg("A flush needs exactly five cards of the suit; six or seven are missed."),
        lambda h: h.missed(h.name in (FLUSH, STRAIGHT_FLUSH, ROYAL) and len(h.suited) > RUN),
    )
    yield (
        msg("Four cards of a suit are being counted as a flush."),
        lambda h: h.seen(len(h.suited) == RUN - 1, FLUSH),
    )
    yield msg("The ace counts as low in a flush."), flush(lambda h: h.says(num=max(set(h.suited) - {ACE})))
    yield (
        msg("An ace is not counted toward a flush."),
        flush(
            lambda h: (
                (h.said.name < FLUSH if len(h.suited) == RUN else h.said.num != ACE)
                if ACE in h.suited
                else None
            )
        ),
    )
    first_five = msg("Of six or seven cards in a suit, only the first five are looked at.")
    yield (
        first_five,
        lambda h: (
            h.describes([Card(num, h.right.shape) for num in h.suited[:RUN]]) if len(h.suited) > RUN else None
        ),
    )
    yield first_five, flush(lambda h: h.says(num=max(h.suited[:RUN])))
    for text, kept in (
        (msg("Of six or seven cards in a suit, only the lowest five are looked at."), slice(RUN)),
        (msg("Of six or seven cards in a suit, only the highest five are looked at."), slice(-RUN, None)),
    ):
        yield text, partial(_five_of_suit, kept, False)
        yield text, partial(_five_of_suit, kept, True)
    yield (
        msg("A straight flush is taken for a royal whenever an ace is held."),
        lambda h: h.seen(h.name == STRAIGHT_FLUSH and ACE in h.counts, ROYAL),
    )
    yield (
        msg("A straight flush is taken for a royal whenever its suit has an ace."),
        lambda h: h.seen(h.name == STRAIGHT_FLUSH and ACE in h.suited, ROYAL),
    )
    yield (
        msg("9-10-J-Q-K of one suit is being counted as a royal."),
        lambda h: h.seen(h.name == STRAIGHT_FLUSH and h.right.num == 9, ROYAL),
    )
    yield (
        msg("10-J-Q-K-A beside a flush is taken for a royal, though its suits differ."),
        lambda h: h.seen(len(h.suited) >= RUN and h.counts.keys() >= {*range(10, 15)}, ROYAL),
    )


def _five_of_suit(kept: slice, flush_only: bool, hand: Hand) -> bool | None:
    if len(hand.suited) <= RUN or (flush_only and hand.name != FLUSH):
        return None
    return hand.describes([Card(num, hand.right.shape) for num in sorted(hand.suited)[kept]])


def _groups() -> Iterator[Misconception]:
    def three_pairs(test: Test) -> Test:
        return lambda hand: test(hand) if hand.name == TWO_PAIR and len(hand.held(2)) == 3 else None

    def full_house(applies: Callable[[Hand], object]) -> Test:
        return lambda hand: hand.missed(hand.name == FULL_HOUSE and applies(hand))

    yield msg("Two triples are not being counted as a full house."), full_house(lambda h: not h.held(2))
    yield (
        msg("A triple with two pairs is not being counted as a full house."),
        full_house(lambda h: len(h.held(2)) == 2),
    )
    yield (
        msg("A full house is found only with exactly one triple and one pair."),
        full_house(lambda h: len(h.held(2)) != 1),
    )
    yield (
        msg("A full house is missed when its pair is higher than its triple."),
        full_house(lambda h: h.held(2) and max(h.held(2)) > h.right.num),
    )
    yield (
        msg("A full house is missed when its pair is lower than its triple."),
        full_house(lambda h: not h.held(2) or max(h.held(2)) < h.right.num),
    )
    yield (
        msg("A triple is counted as its own pair, making a full house."),
        lambda h: h.seen(h.held(3), FULL_HOUSE),
    )
    yield (
        msg("Of two triples, the lower is taken."),
        lambda h: h.says(num=h.held(3)[0]) if h.name == FULL_HOUSE else None,
    )
    yield (
        msg("Three pairs are not being counted as two pair."),
        three_pairs(lambda h: h.said.name != TWO_PAIR),
    )
    yield (
        msg("Of three pairs, the lowest two are taken."),
        three_pairs(lambda h: h.says(num=h.held(2)[1], pair=h.held(2)[0])),
    )
    yield (
        msg("Of three pairs, the lowest is taken as the second."),
        three_pairs(lambda h: h.says(pair=h.held(2)[0])),
    )
    yield (
        msg("The two pairs are the wrong way round: `num` is the higher."),
        lambda h: h.says(num=h.right.pair, pair=h.right.num) if h.name == TWO_PAIR else None,
    )
    yield (
        msg("`pair` is not set for two pair."),
        lambda h: h.said.name == TWO_PAIR and h.said.pair < 2 if h.name == TWO_PAIR else None,
    )
    yield (
        msg("A full house is tested before four of a kind."),
        lambda h: h.said.name == FULL_HOUSE if h.name == FOUR and (h.held(2) or h.held(3)) else None,
    )
    yield msg("The ace counts as the lowest rank."), _ace_is_low


def _ace_is_low(hand: Hand) -> bool | None:
    if hand.name not in (TOP, PAIR, TWO_PAIR, TRIPLE) or ACE not in hand.counts:
        return None
    low = evaluate([Card(1 if num == ACE else num, shape) for num, shape in hand.cards])
    answers = (
        low,
        Condition(*(ACE if value == 1 and place % 2 else value for place, value in enumerate(low))),
    )
    return low.name == STRAIGHT or any(not wrong_fields(answer, hand.said) for answer in answers)


def _wrong_values(example: Hand) -> Iterator[Misconception]:
    """The right combination, with one field taken from the wrong place."""
    name = example.name

    def group(hand: Hand) -> list[int]:
        return hand.suits_of(hand.right.num)

    def pair(hand: Hand) -> int:
        return max(
            (rank for rank, count in hand.counts.items() if count > 1 and rank != hand.right.num), default=0
        )

    sources: list[tuple[str, Message, Callable[[Hand], int]]] = [
        ("num", msg("the top rank of the run"), lambda h: h.right.num + RUN - 1),
        ("num", msg("the pair's rank"), lambda h: pair(h) or h.right.num),
        ("num", msg("the pair's rank"), lambda h: max(h.held(2), default=h.right.num)),
        ("num", msg("the pair's rank"), lambda h: min(h.held(2), default=h.right.num)),
        ("num", msg("the higher of the triple's and the pair's rank"), lambda h: max(pair(h), h.right.num)),
        ("num", msg("the highest rank in the whole hand"), lambda h: max(h.counts)),
        ("num", msg("the lowest rank in the whole hand"), lambda h: min(h.counts)),
        ("num", msg("the lowest rank in the suit"), lambda h: min(h.suited)),
        ("num", msg("the lowest of the best five"), lambda h: min(sorted(h.suited)[-RUN:])),
        ("num", msg("the first such card's rank"), lambda h: h.suited[0]),
        ("num", msg("the last such card's rank"), lambda h: h.suited[-1]),
        ("num", msg("one too high"), lambda h: h.right.num + 1),
        ("num", msg("one too low"), lambda h: h.right.num - 1),
        ("num", msg("left unset"), lambda h: 0),
        ("shape", msg("the worst suit held of that rank"), lambda h: min(group(h))),
        ("shape", msg("the first such card's suit, not the best"), lambda h: group(h)[0]),
        ("shape", msg("the last such card's suit, not the best"), lambda h: group(h)[-1]),
        ("shape", msg("the suit of the highest card in the whole hand"), lambda h: max(h.cards).shape),
        ("shape", msg("the best suit held of that rank, in any suit"), lambda h: max(group(h))),
        ("shape", msg("the best suit in the whole hand"), lambda h: max(card.shape for card in h.cards)),
        ("shape", msg("the lower pair's suit"), lambda h: max(h.suits_of(h.right.pair), default=0)),
        ("shape", msg("the best suit of both pairs"), lambda h: max(group(h) + h.suits_of(h.right.pair))),
        (
            "shape",
            msg("the worst suit held of the top rank"),
            lambda h: min(h.suits_of(h.run[-1]), default=0),
        ),
        ("shape", msg("left unset"), lambda h: 0),
        ("shape", msg("the same for every hand"), lambda h: example.said.shape),
        ("pair", msg("the same as `num`"), lambda h: h.right.num),
    ]
    for field, source, value in sources:
        text = msg(
            "For {combination}, `{field}` is {source}.",
            combination=Combination(name).label,
            field=field,
            source=source,
        )
        yield text, partial(_field_is, name, field, value)


def _field_is(name: int, field: str, value: Callable[[Hand], int], hand: Hand) -> bool | None:
    return hand.says(**{field: value(hand)}) if hand.name == name else None


def _wrong_names(example: Hand) -> Iterator[Misconception]:
    right, label = example.right, Combination(example.name).label
    if example.said.name in set(Combination) and example.said.name != right.name:
        said = Combination(example.said.name).label
        text = msg("{combination} is always reported as {said}.", combination=label, said=said)
        yield text, lambda h: h.said.name == example.said.name if h.name == right.name else None
    yield (
        msg("{combination} is never recognised.", combination=label),
        lambda h: h.missed(h.name == right.name),
    )
    text = msg("{combination} is missed in {suit}.", combination=label, suit=suit_name(right.shape))
    yield text, lambda h: h.missed(h.name == right.name and h.right.shape == right.shape)
    text = msg(
        "{combination} is missed when its rank is {rank}.",
        combination=label,
        rank=RANK_NAMES.get(right.num, ""),
    )
    yield text, lambda h: h.missed(h.name == right.name and h.right.num == right.num)
    text = msg("{combination} is missed among five cards, though found among seven.", combination=label)
    yield text, lambda h: h.missed(h.name == right.name and len(h.cards) <= RUN)
