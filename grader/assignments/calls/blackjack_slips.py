"""What can go wrong in counting and comparing blackjack hands, and the traits of a pair of hands."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from grader.assignments.calls.blackjack import BUSTS_AT_21, miscounts
from grader.judging.checks import Check
from grader.judging.inference import Trait, one_of
from grader.model.messages import Message, msg
from reference.blackjack import LIMIT, Count, Standing, hard_total, total
from reference.numbered_cards import ACE, JACK, Numbers, name_of, rank_of

Misstanding = Callable[[Numbers, Standing], Standing]
SEATS = ((0, 1), (0,), (1,))  # whose hands a slip touches


def for_seats(message: Message, seats: Sequence[int]) -> Message:
    if len(seats) > 1:
        return message
    if seats[0]:
        return msg("In the host's hand: {mistake}", mistake=message)
    return msg("In the player's hand: {mistake}", mistake=message)


def wrong_counts() -> Iterator[tuple[Message, Count]]:
    yield from ((message, count) for _, message, count in miscounts())
    yield msg("An ace counts 1 even where 11 would make exactly 21."), partial(_raising_an_ace, LIMIT - 1)
    yield msg("An ace counts 11 even where that makes 22."), partial(_raising_an_ace, LIMIT + 1)
    yield msg("The aces of a hand all count 11 or all count 1."), _aces_together
    yield msg("Where one ace may count 11, every ace does."), _raising_every_ace
    yield (
        msg("An ace counts 11 only in a hand of two cards."),
        lambda cards: total(cards) if len(cards) == 2 else hard_total(cards),
    )
    yield (
        msg("10 is taken off a total over 21 even when no ace counts 11."),
        lambda cards: total(cards) - 10 * (total(cards) > LIMIT),
    )
    for message, flexible in (
        (msg("Only card 0 is treated as an ace. The others have `card % 13` of 0 too."), lambda c: 0 in c),
        (msg("An ace can count 11 only as the first card."), lambda cards: _aces(cards[:1])),
        (msg("An ace can count 11 only as the last card."), lambda cards: _aces(cards[-1:])),
    ):
        yield message, partial(_soft_only_if, flexible)
    for message, part in (
        (msg("The last card is left out of the total."), slice(-1)),
        (msg("The first card is left out of the total."), slice(1, None)),
        *((msg("Only the first {count} cards are added up.", count=n), slice(n)) for n in range(2, 6)),
    ):
        yield message, partial(_part, part)
    yield (
        msg("A card's value is taken from its number, and not from `card % 13`."),
        lambda cards: total(tuple(min(card, JACK) for card in cards)),
    )
    yield (
        msg("The rank is taken as `card / 4`. It is `card % 13`."),
        lambda cards: total(tuple(card // 4 for card in cards)),
    )
    for ranks in (range(JACK, 13), range(JACK - 1, 13), *([rank] for rank in range(13))):
        names = ", ".join(name_of(rank)[1:] for rank in ranks)
        for value in range(14):
            message = msg("{ranks}: counted as {value}.", ranks=names, value=value)
            yield message, partial(_valuing, ranks, value)
    for high in (9, 10, 12):
        yield msg("A high ace counts {value}, and not 11.", value=high), partial(_high_ace, high)


def wrong_standings() -> Iterator[tuple[Message, Misstanding]]:
    def blackjack_if(holds: Callable[[Numbers], object]) -> Misstanding:
        return lambda cards, held: held._replace(blackjack=held.blackjack and bool(holds(cards)))

    yield (
        BUSTS_AT_21,
        lambda _, held: (
            held._replace(bust=held.total >= LIMIT, blackjack=False) if held.total == LIMIT else held
        ),
    )
    yield BUSTS_AT_21, lambda _, held: held._replace(bust=held.total >= LIMIT and not held.blackjack)
    yield (
        msg("A total of 22 is not taken for a bust."),
        lambda _, held: held._replace(bust=held.total > LIMIT + 1),
    )
    yield msg("A total over 21 is not taken for a bust."), lambda _, held: held._replace(bust=False)
    yield msg("A blackjack is taken for an ordinary 21."), blackjack_if(lambda cards: False)
    yield (
        msg("Any 21 is taken for a blackjack."),
        lambda _, held: held._replace(blackjack=held.total == LIMIT),
    )
    for message, holds in (
        (msg("An ace with a 10 is not taken for a blackjack."), lambda c: max(map(rank_of, c)) >= JACK),
        (msg("An ace with J, Q or K is not taken for a blackjack."), lambda c: max(map(rank_of, c)) < JACK),
        (msg("A blackjack is seen only if the ace is the first card."), lambda cards: _aces(cards[:1])),
        (msg("A blackjack is seen only if the ace is the last card."), lambda cards: _aces(cards[1:])),
    ):
        yield message, blackjack_if(holds)


def table_traits(wrong: Sequence[Check], hands: Callable[[Any], tuple[Numbers, Numbers]]) -> Iterator[Trait]:
    """`hands` gives the player's and the host's, from a question."""

    def of_both(test: Callable[[int, int], bool], question: Any) -> bool:
        return test(*map(total, hands(question)))

    def of_one(seat: int, test: Callable[[Numbers], object], question: Any) -> object:
        return test(hands(question)[seat])

    for message, compares in (
        (msg("both hands are over 21"), lambda ours, theirs: min(ours, theirs) > LIMIT),
        (msg("only the host is over 21"), lambda ours, theirs: ours <= LIMIT < theirs),
        (msg("only the player is over 21"), lambda ours, theirs: theirs <= LIMIT < ours),
        (msg("the totals are equal"), lambda ours, theirs: ours == theirs),
        (msg("the totals are equal, and not over 21"), lambda ours, theirs: ours == theirs <= LIMIT),
        (msg("the player's total is higher, and not over 21"), lambda ours, theirs: theirs < ours <= LIMIT),
        (msg("the host's total is higher, and not over 21"), lambda ours, theirs: ours < theirs <= LIMIT),
    ):
        yield message, partial(of_both, compares)
    yield msg("both hold a blackjack"), lambda question: all(map(_is_natural, hands(question)))
    yield msg("neither holds a blackjack"), lambda question: not any(map(_is_natural, hands(question)))
    yield msg("the player holds fewer cards"), lambda q: len(hands(q)[0]) < len(hands(q)[1])
    yield msg("the player holds more cards"), lambda q: len(hands(q)[0]) > len(hands(q)[1])
    for seat, who in enumerate((msg("the player"), msg("the host"))):
        tests: list[tuple[Message, Callable[[Numbers], object]]] = [
            (msg("{who} has a blackjack", who=who), _is_natural),
            (msg("{who} is over 21", who=who), lambda cards: total(cards) > LIMIT),
            (msg("{who} has exactly 21", who=who), lambda cards: total(cards) == LIMIT),
            (
                msg("{who} has 21 from three cards or more", who=who),
                lambda c: total(c) == LIMIT and len(c) > 2,
            ),
            (msg("{who} is under 21", who=who), lambda cards: total(cards) < LIMIT),
            (msg("{who} is not over 21", who=who), lambda cards: total(cards) <= LIMIT),
            (msg("{who} has no blackjack", who=who), lambda cards: not _is_natural(cards)),
            (msg("{who} holds an ace", who=who), _aces),
            (msg("{who} holds several aces", who=who), lambda cards: _aces(cards) > 1),
            (msg("{who} holds J, Q or K", who=who), lambda cards: any(rank_of(c) >= JACK for c in cards)),
        ]
        tests += (
            (msg("{who} holds {count} cards or more", who=who, count=count), partial(_holds, count))
            for count in (3, 4, 5)
        )
        yield from ((message, partial(of_one, seat, test)) for message, test in tests)
        yield from one_of(wrong, partial(of_one, seat, len), partial(_holds_so_many, who))
        yield from one_of(wrong, partial(of_one, seat, total), partial(_has_total, who))


def _holds_so_many(who: Message, listed: Message) -> Message:
    return msg("{who} holds {count} cards", who=who, count=listed)


def _has_total(who: Message, listed: Message) -> Message:
    return msg("{who} has a total of {total}", who=who, total=listed)


def _holds(count: int, cards: Numbers) -> bool:
    return len(cards) >= count


def _is_natural(cards: Numbers) -> bool:
    return len(cards) == 2 and total(cards) == LIMIT


def _aces(cards: Numbers) -> int:
    return sum(rank_of(card) == ACE for card in cards)


def _part(part: slice, cards: Numbers) -> int:
    return total(cards[part])


def _soft_only_if(flexible: Callable[[Numbers], object], cards: Numbers) -> int:
    return total(cards) if flexible(cards) else hard_total(cards)


def _raising_an_ace(limit: int, cards: Numbers) -> int:
    hard = hard_total(cards)
    return hard + 10 if _aces(cards) and hard + 10 <= limit else hard


def _high_ace(value: int, cards: Numbers) -> int:
    high = hard_total(cards) + value - 1
    return high if _aces(cards) and high <= LIMIT else hard_total(cards)


def _aces_together(cards: Numbers) -> int:
    high = hard_total(cards) + 10 * _aces(cards)
    return high if high <= LIMIT else hard_total(cards)


def _raising_every_ace(cards: Numbers) -> int:
    hard = hard_total(cards)
    return hard + 10 * _aces(cards) if hard + 10 <= LIMIT else hard


def _valuing(ranks: Sequence[int], value: int, cards: Numbers) -> int:
    others = tuple(card for card in cards if rank_of(card) not in ranks)
    hard = hard_total(others) + value * (len(cards) - len(others))
    return hard + 10 if _aces(others) and hard + 10 <= LIMIT else hard
