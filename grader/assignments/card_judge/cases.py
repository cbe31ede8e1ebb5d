"""The questions asked of every submission, varied by the seed."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from grader.assignments.calls.blackjack import PACKS, adding_up_to, tables, without
from grader.assignments.calls.poker import dealt, example, five_card_hands, rival_hands, run_to, sets
from grader.assignments.card_judge.decks import Question, in_order
from reference.numbered_cards import PACK, Numbers, parse_numbers, rest_of_pack
from reference.western_poker import ACE_POWER, HAND_SIZE, Category

_HOLDEM_SHAPES = (
    *((1,) * 6, (1,) * 7, (2, 1, 1, 1, 1), (2, 1, 1, 1, 1, 1), (2, 2, 1, 1), (2, 2, 1, 1, 1), (2, 2, 2)),
    *((2, 2, 2, 1), (2, 2, 2, 1), (3, 1, 1, 1, 1), (3, 2, 1, 1), (3, 2, 2), (3, 3), (3, 3, 1)),
    *((4, 1, 1, 1), (4, 2, 1), (4, 3)),
)


@lru_cache(maxsize=4)
def questions(seed: str, times: int) -> tuple[Question, ...]:
    chance = Random(f"card_judge {seed}")
    return tuple(question for _ in range(times) for question in (*_blackjack(chance), *_poker(chance)))


def smaller_questions(question: Question) -> Iterator[Question]:
    """With a card less, and then with the cards in order."""
    least = 2 if question.is_blackjack else HAND_SIZE
    for seat, name in enumerate(("player", "opponent")):
        cards = getattr(question, name)
        if len(cards) > least and (question.compares or seat == question.seat):
            fewer = (cards[:place] + cards[place + 1 :] for place in range(len(cards)))
            yield from (question._replace(**{name: each}) for each in fewer)
    if not question.is_sorted:
        yield question._replace(player=in_order(question.player), opponent=in_order(question.opponent))


def _blackjack(chance: Random) -> Iterator[Question]:
    for group, player, host in _blackjack_tables(chance):
        yield from (Question(function, player, host, group=group) for function in ("action_judge", "result"))


def _blackjack_tables(chance: Random) -> Iterator[tuple[str, Numbers, Numbers]]:
    yield from tables(chance, host_stands_on=17)
    pips = PACKS["pips"]
    for points in (5, 9, 11, 15, 20):
        player = adding_up_to(points, pips, chance, size=2)
        yield "pips", player, adding_up_to(chance.randint(13, 18), without(pips, player), chance)
    # As many as have a face card, so that miscounted faces don't hide this rule.
    for ours, theirs in (("SA S10", "H10 HA"), ("D10 DA", "CA C10"), ("HA C10", "SA D10")):
        yield "blackjack", parse_numbers(ours), parse_numbers(theirs)
    # More than lie at 22, so that a limit that is one too high doesn't hide the rules on busts.
    for bust, sound in (("S9 H7 D8", "C4 D6 H8"), ("D10 C6 S7", "H2 S8 C9"), ("H5 C10 D10", "S3 D5 C9")):
        yield "pips", parse_numbers(bust), parse_numbers(sound)
        yield "pips", parse_numbers(sound), parse_numbers(bust)


def _poker(chance: Random) -> Iterator[Question]:
    def ask(function: str, group: str, cards: Numbers, seat: int = 0, again: bool = False) -> Question:
        other = tuple(chance.sample(rest_of_pack(cards), max(5, len(cards))))
        return Question(function, *((other, cards) if seat else (cards, other)), seat, again, group)

    shuffled = chance.sample(PACK, len(PACK))
    for start in range(0, len(PACK), 5):
        cards = tuple(shuffled[start : start + chance.randint(5, 7)])
        yield from (ask("suit_num", f"seat {seat}", cards, seat) for seat in (0, 1))
    for group, cards in (*five_card_hands(chance), *_holdem_hands(chance)):
        yield ask("poker_hand", group, cards)
    for category in Category:
        yield ask("poker_hand", "opponent", example(category, chance), seat=1)
        yield ask("poker_hand", "again", example(category, chance), again=True)
    for size in range(5):
        few = example(Category.FOUR_OF_A_KIND, chance)[:size]
        yield ask("poker_hand", "too few", few)
        yield ask("poker_winner", "too few", few, seat=size % 2)
    yield Question("poker_winner", (), (), group="too few")
    for group, first, second in rival_hands(chance, share_cards=True):
        yield Question("poker_winner", first, second, group=group)
    for group, cards in _rare_hands(chance):
        yield ask("poker_hand", group, cards)


def _holdem_hands(chance: Random) -> Iterator[tuple[str, Numbers]]:
    for shape in _HOLDEM_SHAPES:
        yield from (
            (f"shape {shape}", dealt(sets(shape, chance, ace), chance)) for ace in (False,) * 3 + (True,)
        )
    yield from (("three pairs", dealt([11, 11, 8, 8, 5, 5, kicker], chance)) for kicker in (1, 3, 9))
    for suited in (5, 5, 5, 6, 6, 7, 7):
        yield "long flush", dealt(sets((1,) * 7, chance), chance, suited)
    for top in (4, *range(6, ACE_POWER + 1)):
        run = run_to(top)
        apart = [power for power in range(1, ACE_POWER) if power not in run_to(top + 1, 7)]
        far, further = chance.sample(apart, 2)
        yield "straight", dealt([*run, far, further], chance)
        yield "long straight", dealt([*run_to(top, 6), far], chance)
        yield "paired straight", dealt([*run, chance.choice(run[1:4]), chance.choice([*run, far])], chance)
        yield "straight flush", dealt([*run, far, further], chance, chance.randint(5, 7))
        yield "straight and flush", dealt([far, *chance.sample(run, 5), further], chance, 5)
        if top < ACE_POWER:
            yield "straight flush under a straight", dealt([*run, top + 1, far], chance, 5)
    yield from (("random", tuple(chance.sample(PACK, 7))) for _ in range(20))


def _rare_hands(chance: Random) -> Iterator[tuple[str, Numbers]]:
    # For code that returns a set before it has looked for a straight or a flush.
    for extra in ((0,), (0, 1), (0, 0), (0, 0)):
        run, suited = chance.sample(run_to(chance.randint(5, 12)), 5), sets((1,) * 5, chance)
        yield "straight beside a set", dealt([*run, *(run[place] for place in extra)], chance)
        yield "flush beside a set", dealt([*suited, *(suited[place] for place in extra)], chance, 5)
    # With gaps, so that no straight has a part in them.
    for size in (6, 6, 7):
        yield "long flush", dealt(chance.sample([1, 2, 3, 5, 6, 7, 9, 10, 11], 7), chance, size)
    # The first five cards make the weaker full house, and no five make anything else.
    for _ in range(3):
        yield "two threes", in_order(dealt(sets((3, 3), chance), chance))[::-1]
