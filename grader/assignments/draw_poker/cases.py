"""The games played with every submission, varied by the seed."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from msgspec.structs import replace

from grader.assignments.calls.poker import example, five_card_hands, rival_hands
from grader.assignments.draw_poker.decks import DrawDeck, DrawRound
from reference.numbered_cards import Numbers, names_of
from reference.western_poker import HAND_SIZE, Category

Game = tuple[str, DrawDeck]  # with the name of its kind
LONG_GAME_ROUNDS = 160


@lru_cache(maxsize=4)
def games(seed: str, times: int) -> tuple[Game, ...]:
    chance = Random(f"draw_poker {seed}")
    return tuple(game for _ in range(times) for game in (*_laid_out(chance), *_dealt(chance)))


def shorter_decks(deck: DrawDeck, last: int) -> Iterator[DrawDeck]:
    """For a failure in round `last`: with fewer rounds before it, with smaller bets, with fewer exchanges."""
    rounds = deck.rounds[: last + 1]
    yield from (replace(deck, rounds=rounds[-kept:]) for kept in (1, 2, 3, 5, 8, 13) if kept <= last)
    for number, each in list(enumerate(rounds))[-3:]:
        plainer = [replace(each, bet=bet) for bet in (0, 1) if bet < each.bet]
        if each.change is not None:
            plainer.append(replace(each, change=None))
            fewer = (tuple(other for other in each.change if other != place) for place in each.change)
            plainer += (replace(each, change=places) for places in fewer)
        yield from (replace(deck, rounds=(*rounds[:number], one, *rounds[number + 1 :])) for one in plainer)


def _laid_out(chance: Random) -> Iterator[Game]:
    def plain_rival(cards: Numbers) -> Numbers:
        while set(other := example(Category.HIGH_CARD, chance)) & set(cards):
            continue
        return other

    def laid(user: Numbers, dealer: Numbers, bet: int = 0) -> DrawRound:
        return DrawRound(names_of(user), names_of(dealer), bet)

    for kind, cards in five_card_hands(chance):
        yield kind, DrawDeck(format=1, rounds=(laid(cards, plain_rival(cards)),))
    for number, (kind, user, dealer) in enumerate(rival_hands(chance, share_cards=False)):
        # Half have no bet, so that a crash in betOne hides no rule.
        bet = chance.randint(1, 3) if number % 2 and kind in ("tie", "wheel", "kickers") else 0
        yield (
            f"rivals {kind}",
            DrawDeck(format=1, money=chance.randint(5, 99), rounds=(laid(user, dealer, bet),)),
        )
    for category in Category:
        strong = example(category, chance)
        weak = plain_rival(strong)
        yield "again", DrawDeck(format=1, rounds=(laid(strong, weak, 2), laid(weak, strong, 1)))
    for money in range(4):
        pair = example(Category.ONE_PAIR, chance)
        yield (
            "all the money",
            DrawDeck(format=1, money=money, rounds=(laid(pair, plain_rival(pair), money + 1),)),
        )


def _dealt(chance: Random) -> Iterator[Game]:
    def dealt(*rounds: DrawRound) -> DrawDeck:
        return DrawDeck(format=1, shuffle=chance.randrange(1_000_000), rounds=rounds)

    def places(chosen: int) -> Numbers:
        return tuple(place for place in range(HAND_SIZE) if chosen >> place & 1)

    every_choice = range(1 << HAND_SIZE)
    for chosen in (*every_choice, *every_choice, *[every_choice[-1]] * 96):
        yield "one round", dealt(DrawRound(change=places(chosen)))
    for chosen in chance.sample(every_choice[1:], 6):
        yield "two exchanges", dealt(DrawRound(change=places(chosen), change_again=True))
        yield "two rounds", dealt(*[DrawRound(bet=1, change=places(chosen))] * 2)
    yield "two exchanges", dealt(DrawRound(change=(), change_again=True))
    # A program that seeds its own generator once starts every game alike, as the clock is fixed.
    rounds = (DrawRound(change=places(chance.choice(every_choice))) for _ in range(LONG_GAME_ROUNDS))
    yield "long game", dealt(*rounds)
