"""Known misconceptions about rating a hand."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.situations import (
    PAIR,
    STRAIGHT,
    SUITED,
    TWO_PAIR,
)
from grader.assignments.seven_poker.codes import NOTHING, combination_name, decode, suit_name
from grader.assignments.seven_poker.judge.hand import ITEMS, MINE, TABLE, wrong_fields
from grader.assignments.seven_poker.judge.questions import RatedHand
from grader.assignments.seven_poker.mistakes.combinations import (
    about_flushes,
    about_groups,
    about_runs,
)
from grader.assignments.seven_poker.mistakes.facts import Idea, Test, only_with, pattern, traits
from grader.judging.checks import Check
from grader.judging.misconceptions import Pattern
from grader.model.messages import Message, msg
from reference.cards import ACE, RANK_NAMES, SUITS, Card
from reference.seven_poker.hands import COMPARED_FIELDS, RUN, Combination

HANDS_THAT_MAKE_A_PATTERN = 4
_STOOD_IN = wire.REPAIRED | wire.AFTER_FAULT  # after which a right answer may be the driver's own


def patterns(wrong: Sequence[Check]) -> Iterator[Pattern]:
    """Each for all hands, then for these combinations alone, and last what the misjudged hands share."""
    answers: list[RatedHand] = [check.question for check in wrong]
    hands = list({(hand.rating.member, hand.rating.cards): hand for hand in answers}.values())
    if not all(hand.cards for hand in hands):
        return  # the driver never asks about no cards, so the trace was written on
    members, names = {hand.rating.member for hand in hands}, {hand.name for hand in hands}
    unaided = not all(hand.rating.aid & _STOOD_IN for hand in answers)

    def alike(hand: RatedHand) -> bool:
        return hand.rating.member in members and not (unaided and hand.rating.aid & _STOOD_IN)

    def of_these(hand: RatedHand) -> bool:
        return hand.name in names and alike(hand)

    ideas = [(text, test) for text, test in _candidates(hands[0], members) if all(map(test, hands))]
    yield from (pattern(wrong, text, test, alike) for text, test in ideas)
    yield from (pattern(wrong, only_with(names, text), test, of_these) for text, test in ideas)
    for trait, has in traits() if len(hands) >= HANDS_THAT_MAKE_A_PATTERN else ():
        if all(has(hand.rating.cards) for hand in hands):
            text = only_with(names, _what_goes_wrong(hands, trait))
            yield pattern(wrong, text, partial(_is_wrong_with, has), of_these)


def _is_wrong_with(has: Callable[[bytes], bool], hand: RatedHand) -> bool | None:
    return bool(wrong_fields(hand.right, hand.said)) if has(hand.rating.cards) else None


def _what_goes_wrong(wrong: Sequence[RatedHand], trait: Message) -> Message:
    said = {hand.said.name for hand in wrong}
    fields = {wrong_fields(hand.right, hand.said)[0] for hand in wrong}
    if fields == {"name"} and len(said) == 1 and said <= {*Combination}:
        label = combination_name(said.pop())
        return msg("Every hand with {trait} is taken for {said}.", trait=trait, said=label)
    if len(fields) == 1:
        return msg("`{field}` is wrong for every hand with {trait}.", field=fields.pop(), trait=trait)
    return msg("Every hand with {trait} is misjudged.", trait=trait)


def _candidates(example: RatedHand, members: set[str]) -> Iterator[Idea]:
    if members == {TABLE, MINE}:
        yield msg("Neither `table` nor `mine` is filled in."), lambda h: h.said == NOTHING
    if example.said != NOTHING:
        yield msg("Every hand gets the same answer."), lambda h: h.said == example.said
    yield (
        msg("An ace's `num` is stored as 1, not 14."),
        lambda h: h.says(num=1) if h.right.num == ACE else None,
    )
    yield from _wrong_cards()
    yield from about_runs()
    yield from about_flushes()
    yield from about_groups()
    yield from _wrong_values(example)
    yield from _wrong_everywhere(example)
    for order in permutations(SUITS):
        ranking = " > ".join(map(suit_name, order))
        yield msg("Suits are being ranked {ranking}.", ranking=ranking), partial(_best_suit_by, order)
    yield from _wrong_names(example)


def _wrong_cards() -> Iterator[Idea]:
    def step_cards(hand: RatedHand, field: str) -> tuple[Card, ...]:
        rating = hand.rating
        return decode(getattr(rating.game.steps[rating.at - (rating.member == MINE)], field))

    def before_last(hand: RatedHand) -> tuple[Card, ...]:
        held = (step.hand for step in hand.rating.game.steps[::-1] if len(step.hand) < len(hand.cards))
        return decode(next(held, b""))

    def user_wins(hand: RatedHand) -> bool:
        before, after = hand.rating.game.steps[-2:]
        return after.user_money > before.user_money

    def of(member: str, test: Test) -> Test:
        return lambda hand: test(hand) if hand.rating.member == member else None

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
    yield (
        msg("`mine` is filled in only when the user wins."),
        of(MINE, lambda h: (h.said == NOTHING) != user_wins(h)),
    )
    yield msg("`mine` is not updated for the last card."), of(MINE, lambda h: h.describes(before_last(h)))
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


def _best_suit_by(order: Sequence[int], hand: RatedHand) -> bool | None:
    suits = hand.suits_of(hand.run[-1] if hand.name == STRAIGHT and hand.top_suit else hand.right.num)
    if hand.name not in (PAIR, TWO_PAIR, STRAIGHT) or len(suits) < 2:
        return None
    return hand.says(shape=min(suits, key=order.index))


def _is_of(suit: int, card: Card) -> bool:
    return card.shape == suit


def _sources(example: RatedHand) -> list[tuple[str, Message, Callable[[RatedHand], int]]]:
    """The wrong places from which a field may be taken."""

    def group(hand: RatedHand) -> list[int]:
        return hand.suits_of(hand.right.num)

    def pair(hand: RatedHand) -> int:
        return max(
            (rank for rank, count in hand.counts.items() if count > 1 and rank != hand.right.num), default=0
        )

    return [
        ("num", msg("the top rank of the run"), lambda h: h.right.num + RUN - 1),
        ("num", msg("the pair's rank"), lambda h: pair(h) or h.right.num),
        ("num", msg("the pair's rank"), lambda h: max(h.held(2), default=h.right.num)),
        ("num", msg("the pair's rank"), lambda h: min(h.held(2), default=h.right.num)),
        ("num", msg("the higher of the triple's and the pair's rank"), lambda h: max(pair(h), h.right.num)),
        ("num", msg("the rank of a triple beside it"), lambda h: max([h.right.num, *h.held(3)])),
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
        ("shape", msg("the middle card's suit"), lambda h: max(h.suits_of(h.run[2]), default=0)),
        ("shape", msg("left unset"), lambda h: 0),
        ("shape", msg("the same for every hand"), lambda h: example.said.shape),
        ("pair", msg("the same as `num`"), lambda h: h.right.num),
    ]


def _wrong_values(example: RatedHand) -> Iterator[Idea]:
    """The right combination, with one field taken from the wrong place."""
    name = example.name
    for field, source, value in _sources(example):
        text = msg(
            "For {combination}, `{field}` is {source}.",
            combination=combination_name(name),
            field=field,
            source=source,
        )
        yield text, partial(_field_is, name, field, value)


def _wrong_everywhere(example: RatedHand) -> Iterator[Idea]:
    """The same, in every combination that has the field."""

    def test(field: str, value: Callable[[RatedHand], int], hand: RatedHand) -> bool | None:
        return hand.says(**{field: value(hand)}) if field in COMPARED_FIELDS[hand.name] else None

    for field, source, value in _sources(example):
        yield msg("`{field}` is {source}.", field=field, source=source), partial(test, field, value)


def share_causes(wrong: Sequence[Check]) -> None:
    """Gives one `cause` to the items whose combinations are recognised, with one field wrong in one way."""
    by_item: dict[str, list[Check]] = defaultdict(list)
    for check in wrong:
        if check.item in ITEMS:
            by_item[check.item].append(check)
    if len(by_item) < 2:
        return
    ways = {item: _ways([check.question for check in checks]) for item, checks in by_item.items()}
    while ways:
        shared = Counter(way for own in ways.values() for way in sorted(own)).most_common(1)
        if not shared or shared[0][1] < 2:
            return
        for item in [item for item in ways if shared[0][0] in ways[item]]:
            del ways[item]
            for check in by_item[item]:
                check.cause = shared[0][0]


def _ways(answers: Sequence[object]) -> set[str]:
    """Each way in which one field is wrong in all these answers."""
    hands = [hand for hand in answers if isinstance(hand, RatedHand) and hand.cards]
    if len(hands) < len(answers):
        return set()
    fields = {wrong_fields(hand.right, hand.said) for hand in hands}
    if len(fields) > 1 or len(only := fields.pop()) > 1 or (field := only[0]) == "name":
        return set()
    values = {(getattr(hand.right, field), getattr(hand.said, field)) for hand in hands}
    ways = {
        f"{field} is {source.text}"
        for wrong_field, source, value in _sources(hands[0])
        if wrong_field == field and all(value(hand) == getattr(hand.said, field) for hand in hands)
    }
    if len(dict(values)) == len(values):  # each right value always becomes the same wrong one
        ways |= {f"{field} {right} is {said}" for right, said in values}
    return ways


def _field_is(name: int, field: str, value: Callable[[RatedHand], int], hand: RatedHand) -> bool | None:
    return hand.says(**{field: value(hand)}) if hand.name == name else None


def _wrong_names(example: RatedHand) -> Iterator[Idea]:
    right, label = example.right, combination_name(example.name)
    if example.said.name in set(Combination) and example.said.name != right.name:
        said = combination_name(example.said.name)
        text = msg("{combination} is always reported as {said}.", combination=label, said=said)
        yield text, lambda h: h.said.name == example.said.name if h.name == right.name else None
    yield (
        msg("{combination} is never recognised.", combination=label),
        lambda h: h.missed(h.name == right.name),
    )
    if right.name in SUITED:
        text = msg("{combination} is missed in {suit}.", combination=label, suit=suit_name(right.shape))
        yield text, lambda h: h.missed(h.name == right.name and h.right.shape == right.shape)
    text = msg(
        "{combination} is missed when its rank is {rank}.",
        combination=label,
        rank=RANK_NAMES.get(right.num, ""),
    )
    yield text, lambda h: h.missed(h.name == right.name and h.right.num == right.num)
    for suit in SUITS if right.name in SUITED else ():
        text = msg("{combination} is found only in {suit}.", combination=label, suit=suit_name(suit))
        yield text, partial(_missed_outside, right.name, suit)
    text = msg("{combination} is missed when its cards are the lowest held.", combination=label)
    yield text, lambda h: h.missed(h.name == right.name and h.right.num == min(h.counts))
    text = msg("{combination} is missed when its cards are the highest held.", combination=label)
    yield text, lambda h: h.missed(h.name == right.name and h.right.num == max(h.counts))
    text = msg("{combination} is missed among five cards, though found among seven.", combination=label)
    yield text, lambda h: h.missed(h.name == right.name and len(h.cards) <= RUN)


def _missed_outside(name: int, suit: int, hand: RatedHand) -> bool | None:
    return hand.missed(hand.name == name and hand.right.shape != suit)
