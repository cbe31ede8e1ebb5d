"""The deck that `shuffle_deck` makes of scripted random values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import CARDS, listed, rank_name
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure, compared
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.model.findings import Field
from grader.model.messages import Message, msg
from reference.seven_poker.dealing import DECK_SIZE, card_for, values_kept
from reference.seven_poker.rules import Rules

SHUFFLE_STEP = 1
MOST_EARLY_CALLS = 4  # of `rand`, that can be told even where the ranks are wrong
SHOWN = 6
DECKS_TO_LEARN_FROM = 20
_RANKS = bytes(card_for(value).num for value in range(DECK_SIZE)).ljust(256)
_RANK_OF_CODE = bytes(code // 8 for code in range(256))

Problem = tuple[Message, tuple[Field, ...]]


def learn_shuffle(games: Sequence[TracedGame], rules: Rules) -> tuple[int, bytes]:
    """How often `rand` is usually called before the first card, and the card that each value becomes."""
    begun = _shuffles(game for game in games if not game.earlier)
    first = list({(game.case.values, step.deck): None for game, step in begun})
    early, best = 0, -1
    for calls in range(MOST_EARLY_CALLS + 1):
        if best < len(first[:DECKS_TO_LEARN_FROM]) and (agreement := _agreement(first, calls, rules)) > best:
            early, best = calls, agreement
    return early, _own_cards([(_drawn(values, deck, early, rules), deck) for values, deck in first])


def relearn_shuffle(games: Sequence[TracedGame], rules: Rules, known: tuple[int, bytes]) -> tuple[int, bytes]:
    """A faulty shuffle has made no choice of suits, so one that a fix has mended is free to make its own."""
    if _is_whole_deck(known[1]) or not _is_whole_deck((learnt := learn_shuffle(games, rules))[1]):
        return known
    return learnt


def _is_whole_deck(cards: bytes) -> bool:
    deck = cards[:DECK_SIZE]
    return set(deck) == CARDS.keys() and _RANKS.startswith(deck.translate(_RANK_OF_CODE))


def judge_shuffles(
    games: Sequence[TracedGame], rules: Rules, early: int, cards: bytes, log: CheckLog
) -> None:
    known: dict[tuple[bytes, int, bytes], list[tuple[str, Problem | None]]] = {}
    situations = defaultdict(list)
    for game, step in _shuffles(games):
        key = (game.case.values, step.deck_size, step.deck)
        if key not in known:
            known[key] = list(_checks(step, _drawn(game.case.values, step.deck, early, rules, cards), cards))
            for item in (item for item, problem in known[key] if not problem):
                log.answers[item].add(step.deck)
        for item, problem in known[key]:
            if problem:
                log.failed(Failure(item, game, SHUFFLE_STEP, *problem, seats=()))
            else:
                situations[item].append(game.case.tag)
    for item, tags in situations.items():
        log.passes[item, None, False].update(tags)


def _shuffles(games: Iterable[TracedGame]) -> list[tuple[TracedGame, Step]]:
    begun = [(game, game.step(SHUFFLE_STEP)) for game in games if game.length > SHUFFLE_STEP]
    return [(game, step) for game, step in begun if not step.ending]


@lru_cache(1024)
def _kept(values: bytes, early: int, rules: Rules) -> bytes:
    return bytes(values_kept(values[early:] + values[:early], rules))


def _drawn(values: bytes, deck: bytes, early: int, rules: Rules, cards: bytes | None = None) -> bytes:
    """The values behind a deck, which may start anywhere in the script's round."""
    usual = _kept(values, early, rules)
    if usual.translate(cards).startswith(deck):
        return usual
    starts = (at for at, value in enumerate(values) if _RANKS[value] == deck[0] // 8)
    readings = (_kept(values, start, rules) for start in (early, *starts))
    fitting = [kept for kept in readings if _ranks_follow(kept, deck)]
    return max(fitting, key=lambda kept: kept.translate(cards) == deck, default=usual)


def _agreement(decks: Sequence[tuple[bytes, bytes]], early: int, rules: Rules) -> int:
    """In how many decks each value becomes its usual card, be that the right one or not."""
    drawn = [(_kept(values, early, rules), deck) for values, deck in decks[:DECKS_TO_LEARN_FROM]]
    cards = _own_cards(drawn)
    return sum(kept.translate(cards).startswith(deck) or _ranks_follow(kept, deck) for kept, deck in drawn)


def _ranks_follow(kept: bytes, deck: bytes) -> bool:
    return len(deck) >= DECK_SIZE // 2 and kept.translate(_RANKS).startswith(deck.translate(_RANK_OF_CODE))


def _own_cards(decks: Sequence[tuple[bytes, bytes]]) -> bytes:
    """The card that the student makes of each value, as a table for `translate`."""
    votes = Counter(pair for kept, deck in set(decks) for pair in zip(kept, deck, strict=False))
    table = bytearray([wire.NO_CARD] * 256)
    for (value, card), _ in sorted(votes.items(), key=lambda vote: (vote[1], vote[0])):
        table[value] = card
    return bytes(table)


def _checks(step: Step, kept: bytes, cards: bytes) -> Iterator[tuple[str, Problem | None]]:
    deck = step.deck
    spoilt = _not_distinct(step)
    yield "shuffle.distinct", spoilt
    consistent = len(deck) >= DECK_SIZE // 2 and kept.translate(cards).startswith(deck)
    if consistent or _ranks_follow(kept, deck):
        yield "shuffle.order", None
        yield "shuffle.ranks", _wrong_card(kept, deck, cards)
    elif not spoilt:
        yield "shuffle.order", _wrong_order(kept, deck)
        if _ranks_follow(kept[::-1], deck):
            yield "shuffle.ranks", None


def _not_distinct(step: Step) -> Problem | None:
    if not step.deck_size == len(step.deck) == DECK_SIZE:
        summary = msg("After `shuffle_deck` the deck holds {count} cards.", count=step.deck_size)
        return summary, (compared(msg("cards in the deck"), DECK_SIZE, step.deck_size),)
    if repeated := bytes(card for card, count in Counter(step.deck).items() if count > 1):
        summary = msg("The deck holds {card} more than once.", card=listed(repeated[:1]))
        return summary, (compared(msg("different cards"), DECK_SIZE, len(set(step.deck))),)
    return None


def _wrong_card(kept: bytes, deck: bytes, cards: bytes) -> Problem | None:
    for value, card in sorted(zip(kept, deck, strict=False)):
        if card // 8 == _RANKS[value] and card in CARDS and card == cards[value]:
            continue
        shown = listed(bytes([card]))
        if card // 8 != _RANKS[value]:
            summary = msg("The random value {value} becomes {card}.", value=value, card=shown)
            return summary, (compared(msg("num"), rank_name(_RANKS[value]), rank_name(card // 8)),)
        if card not in CARDS:
            summary = msg(
                "The random value {value} becomes {card}, which has no suit.", value=value, card=shown
            )
            return summary, (compared(msg("shape"), "1, 2, 3, 4", card % 8),)
        text = msg(
            "The random value {value} becomes {card} here, but {usual} in other games.",
            value=value,
            card=shown,
            usual=listed(bytes([cards[value]])),
        )
        return text, ()
    return None


def _wrong_order(kept: bytes, deck: bytes) -> Problem:
    if _ranks_follow(kept[::-1], deck):
        summary = msg("The deck is in reverse: the first card drawn is at the back.")
    else:
        summary = msg("The cards do not enter the deck in the order that `rand` gave their values.")
    wrong = next((i for i, value in enumerate(kept) if _RANKS[value] != deck[i] // 8), 0)
    fields = tuple(
        compared(
            msg("`deck[{place}].num`, from the value {value}", place=place, value=kept[place]),
            rank_name(_RANKS[kept[place]]),
            rank_name(deck[place] // 8),
        )
        for place in range(max(0, wrong - 2), len(kept))[:SHOWN]
    )
    return summary, fields
