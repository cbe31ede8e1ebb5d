"""The games played with every submission, varied by the seed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

from grader.assignments.calls.blackjack import PACKS, adding_up_to, tables, without
from reference.numbered_cards import PACK, Numbers, parse_numbers, rank_of
from reference.special_blackjack.game import Plan, Press, Round
from reference.special_blackjack.rules import NONE, Effect, Rules, special_array

Game = tuple[str, Plan]  # with the name of its kind
_PIPS = PACKS["pips"]


@lru_cache(maxsize=4)
def games(rules: Rules, seed: str, times: int) -> tuple[Game, ...]:
    maker = _Maker(rules, Random(f"special_blackjack {seed}"))
    kinds = (maker.bets, maker.outcomes, maker.doubles, maker.effects, maker.effects_together, maker.sittings)
    return tuple(game for _ in range(times) for kind in kinds for game in kind())


def shorter_plans(plan: Plan, last: int) -> Iterator[Plan]:
    """For a failure in round `last`: without an earlier round, without the special cards, without a press."""
    rounds = plan.rounds[: last + 1]
    yield from (replace(plan, rounds=rounds[:number] + rounds[number + 1 :]) for number in range(last))
    yield replace(plan, rounds=rounds, specials=special_array({}))
    for number, each in enumerate(rounds):
        for place in range(len(each.presses)):
            fewer = each._replace(presses=each.presses[:place] + each.presses[place + 1 :])
            yield replace(plan, rounds=(*rounds[:number], fewer, *rounds[number + 1 :]))


class _Maker:
    def __init__(self, rules: Rules, chance: Random) -> None:
        self.rules, self.chance = rules, chance

    def bets(self) -> Iterator[Game]:
        for saved in (NONE, NONE, 0, 1, *self.chance.sample(range(20, 500), 4)):
            chips = self.rules.starting_chips if saved == NONE else saved
            some = self.chance.randint(1, max(1, chips // 2))
            for amounts in ((some, 1), (chips + 1, chips, 1), (some, -1, -some, 1 - some), (-1, some, -some)):
                presses = (Press("deal"), *(Press("bet", amount) for amount in amounts), Press("deal"))
                yield "bets", self.plan(Round(self.drawn(_PIPS, 4), presses), saved=saved)

    def outcomes(self) -> Iterator[Game]:
        for kind, player, host in tables(self.chance, self.rules.host_stands_on):
            cards = player[:2] + host[:2] + player[2:] + host[2:]
            yield kind, self.plan(self.round(cards, ["hit"] * (len(player) - 2)))
        # The same ranks on both sides draw however they are counted.
        for names in ("S10 S9 H10 H9", "S10 H10 D10 C10"):
            yield "same ranks", self.plan(self.round(parse_numbers(names), []))
        # A host one short of standing, and one that just stands, whose totals are soft in the last two.
        for aces in (0, 0, 1, 1):
            for points in (self.rules.host_stands_on - 1, self.rules.host_stands_on):
                host = adding_up_to(
                    points, PACKS["aces"] if aces else _PIPS, self.chance, aces, size=2 - aces
                )
                rest = self.drawn(without(_PIPS, host), 8)
                yield f"host {aces}", self.plan(self.round(rest[:2] + host + rest[2:], []))

    def doubles(self) -> Iterator[Game]:
        for name, pack in PACKS.items():
            yield from (
                (f"double {name}", self.plan(self.round(self.drawn(pack), ["double"]))) for _ in range(8)
            )
        for _ in range(3):
            low = adding_up_to(self.chance.randint(8, 11), _PIPS, self.chance, size=3)
            rest = self.drawn(without(_PIPS, low), 8)
            cards, bet = low[:2] + rest[:2] + low[2:] + rest[2:], self.chance.randint(5, 40)
            yield "double late", self.plan(self.round(cards, ["hit", "double"]))
            for saved in (2 * bet - 1, 2 * bet):
                yield "double short", self.plan(self.round(cards, ["double"], bet), saved=saved)

    def effects(self) -> Iterator[Game]:
        for effect in Effect:
            for points, hits in ((9, 0), (11, 1), (13, 2), (16, 0), (19, 1), (20, 2), (20, 5), (21, 0)):
                first, special = self.special_round(points, ["hit"] * hits)
                yield effect.name, self.plan(first, specials={effect: special})
            # What an effect leaves behind must not reach the next round.
            first, special = self.special_round(12, ["double"])
            later = self.round(self.drawn(without(_PIPS, [special])), ["hit"] * 6)
            yield effect.name, self.plan(first, later, specials={effect: special})
        # The first and the last card of the pack, and a special card that busts.
        for special in (PACK[0], PACK[-1], *self.chance.sample(PACK, 4)):
            rest = self.drawn(without(_PIPS, [special]))
            cards = (*rest[:4], special, *rest[4:])
            yield (
                "any card",
                self.plan(self.round(cards, ["hit"]), specials={self.chance.choice([*Effect]): special}),
            )
        # The same two as the card seen, for code that takes 0 for "no card".
        for seen in (PACK[0], PACK[-1]):
            first, special = self.special_round(9, ["hit"], seen)
            yield "any card seen", self.plan(first, specials={Effect.PEEK: special})
        small = [card for card in _PIPS if rank_of(card) < 5]
        for _ in range(16):
            cards = self.drawn(small, 12)
            specials = dict(zip(Effect, self.chance.sample(cards[2:10], len(Effect)), strict=True))
            yield "many effects", self.plan(self.round(cards, ["hit"] * 4), specials=specials)

    def effects_together(self) -> Iterator[Game]:
        """A shield, and then each other effect, and a bust. The second card of a double hit is the bust."""
        others = [effect for effect in Effect if effect != Effect.SHIELD]
        # From 20 the first card busts, even where the cards are counted a little too low.
        for effect, points in (*((effect, 12) for effect in others), (Effect.HIT_TWICE, 20)):
            low = adding_up_to(points, _PIPS, self.chance, size=4)
            pack = without(_PIPS, low)
            safe, *busts = (self.drawn([c for c in pack if rank_of(c) == rank], 1)[0] for rank in (6, 7, 8))
            rest = self.drawn(without(pack, [safe, *busts]))
            cards = (*low[:2], *rest[:2], *low[2:], safe, *busts, *rest[2:])
            specials = {Effect.SHIELD: low[2], effect: low[3]}
            yield f"shield {effect.name}", self.plan(self.round(cards, ["hit"] * 5), specials=specials)

    def sittings(self) -> Iterator[Game]:
        moves: tuple[list[str], ...] = (["hit"], ["double"], [], ["hit", "hit", "hit"], ["double"], ["hit"])
        for name in (*["pips"] * 5, *["aces"] * 5):
            turn = self.chance.randrange(len(moves) - 2)
            yield (
                f"rounds {name}",
                self.plan(*(self.round(self.drawn(PACKS[name]), each) for each in moves[turn : turn + 3])),
            )

    def special_round(self, points: int, moves: Sequence[str], *following: int) -> tuple[Round, int]:
        """The player's third card is the special one, and brings the total to `points`."""
        player = adding_up_to(points, _PIPS, self.chance, size=3)
        rest = self.drawn(without(_PIPS, player))
        cards = player[:2] + rest[:2] + player[2:] + following + rest[2:]
        return self.round(cards, ["hit", *moves]), player[2]

    def drawn(self, pack: Sequence[int], count: int = 10) -> Numbers:
        return tuple(self.chance.sample(pack, count))

    def round(self, cards: Numbers, moves: Sequence[str], bet: int = 0) -> Round:
        """Odd bets come oftener, as they show how halves are rounded."""
        bet = bet or self.chance.choice((3, 5, 7, 9, 10, 11, 12, 15))
        buttons = ("deal", *moves, "stand", self.chance.choice(("again", "again", "quit")))
        return Round(cards, (Press("bet", bet), *map(Press, buttons)), self.chance.randrange(3))

    def plan(
        self, *rounds: Round, saved: int | None = None, specials: Mapping[Effect, int] | None = None
    ) -> Plan:
        """An effect that is not given a card gets one from the bottom of the deck."""
        reached = [card for each in rounds for card in each.deck[: len(each.cards) + 4]]
        spare = without(PACK, reached)
        unreached = dict(zip(Effect, self.chance.sample(spare, min(len(spare), len(Effect))), strict=False))
        chips = self.chance.randint(60, 200) if saved is None else saved
        return Plan(rounds, special_array({**unreached, **(specials or {})}), chips)
