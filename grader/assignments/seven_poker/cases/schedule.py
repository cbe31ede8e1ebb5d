"""The series that every submission plays, drawn from a seed."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from random import Random

import msgspec

import reference
from grader.assignments.seven_poker.cases.case import EVERY_VALUE, HAND_SIZE, PokerCase, Series, seated
from grader.assignments.seven_poker.cases.situations import (
    CONTESTS,
    FOUR,
    FULL_HOUSE,
    HANDS,
    PLAIN,
    ROYAL,
    STRAIGHT,
    TABLES,
    TRIPLE,
    Situation,
    cores,
    draw,
)
from grader.assignments.seven_poker.codes import ALL_CODES, usual_condition, without
from grader.cache import built_once
from grader.digests import digest_of
from reference.seven_poker.hands import Combination
from reference.seven_poker.rules import FIRST_CARDS, LAST_SET, SEATS, USER, Rules

GAMES = 2000
SERIES_LENGTH = 25
LOSING_STREAK = 110  # long enough to ruin a user who only ever pays the first stake
TWINS = 40
AI_SEATS = SEATS[1:]
RANDOM, TWIN, DEBT = "random", "twin", "debt"
_FILE = "games.msgpack"
_HERE, _REFERENCE = Path(__file__).parent, Path(reference.__file__).parent
_SOURCES = (_HERE, _HERE.parent, _REFERENCE, _REFERENCE / "seven_poker")  # of all that the games depend on


@lru_cache(4)
def schedule(seed: str, face_up_cards: int, ace_low: bool) -> list[Series]:
    """Kept on disk, since drawing them takes longer than judging them."""

    def build(folder: Path) -> None:
        (folder / _FILE).write_bytes(msgspec.msgpack.encode(drawn(seed, face_up_cards, ace_low)))

    code = digest_of(path for folder in _SOURCES for path in sorted(folder.glob("*.py")))
    key = repr((seed, face_up_cards, ace_low, sys.version, code))
    stored = (built_once("seven-poker-games", key, build) / _FILE).read_bytes()
    return [*msgspec.msgpack.decode(stored, type=list[list[PokerCase]])]


def drawn(seed: str, face_up_cards: int, ace_low: bool) -> list[Series]:
    dealer = Dealer(seed)
    built = [*dealer.hands(), *dealer.contests(), *dealer.dead_leaders(), *dealer.leaders()]
    built += dealer.wheels() if ace_low else ()
    apart = [
        dealer.losing_streak(),
        *([twin] for n in range(TWINS) for twin in dealer.twins(n, face_up_cards)),
    ]
    games = built + [dealer.natural() for _ in range(GAMES - len(built) - sum(map(len, apart)))]
    dealer.random.shuffle(games)
    # The varied games come first, since a memory check has time for the start alone.
    return [*in_series(games), *apart]


def in_series(games: Sequence[PokerCase]) -> list[Series]:
    return [games[start : start + SERIES_LENGTH] for start in range(0, len(games), SERIES_LENGTH)]


def games_for(seed: str, rules: Rules) -> list[Series]:
    return schedule(seed, rules.face_up_cards, rules.ace_low_straight)


class Dealer:
    def __init__(self, seed: str) -> None:
        self.random = Random(f"seven poker {seed}")
        self.rand_scripts = [self._rand_script(repeats) for repeats in (0, 1, 2, 4, 8, 12) * 8]

    def shuffled(self, cards: bytes = ALL_CODES) -> bytes:
        return bytes(sorted(cards, key=lambda _: self.random.random()))

    def natural(self) -> PokerCase:
        dies = self._deaths(AI_SEATS) if self.random.random() < 0.5 else None
        return PokerCase(RANDOM, self.shuffled(), (), dies, values=self.random.choice(self.rand_scripts))

    def seat(
        self, tag: str, hands: dict[int, bytes], dies: dict[int, int], keep_user_in: bool = True
    ) -> PokerCase:
        case = seated(tag, [hands.get(seat, b"") for seat in SEATS], dies, self.shuffled(), keep_user_in)
        return replace(case, values=self.random.choice(self.rand_scripts))

    def hands(self) -> Iterator[PokerCase]:
        for tag, situation in HANDS.items():
            for number in self._numbers(situation.games):
                (hand,) = draw([situation], number, self.random)
                yield self.seat(tag, {USER: self.for_the_table(hand)}, self._deaths(AI_SEATS))

    def for_the_table(self, hand: bytes) -> bytes:
        """An order that often puts the first five face up, whichever card the student likes to show."""
        if (luck := self.random.random()) < 0.2:
            return self.shuffled(hand)
        shown = (max if luck < 0.7 else min)(hand[:5])
        return self.shuffled(bytes([shown]) + hand[5:]) + self.shuffled(without(hand[:5], bytes([shown])))

    def contests(self) -> Iterator[PokerCase]:
        for tag, situation in CONTESTS.items():
            yield from self._contests(tag, [situation], situation.games)
        for combination, situation in PLAIN.items():
            if combination != ROYAL:
                yield from self._contests(f"two_of_{combination.name.lower()}", [situation] * 2, 8)
        for lower, higher in combinations(Combination, 2):
            games = 8 if higher - lower == 1 else 2
            yield from self._contests(f"{higher:d}_over_{lower:d}", [PLAIN[higher], PLAIN[lower]], games)

    def wheels(self) -> Iterator[PokerCase]:
        """Where A-2-3-4-5 is a straight, it meets its neighbours in rank, and itself."""
        wheel = HANDS["ace_to_five"]
        for rival in (wheel, PLAIN[TRIPLE], PLAIN[STRAIGHT]._replace(base=2)):
            yield from self._contests("wheel", [wheel, rival], 8)

    def dead_leaders(self) -> Iterator[PokerCase]:
        """The best table and hand belong to a seat that dies. The user's strategy decides for itself."""
        for number in self._numbers(32):
            seat = SEATS[number % len(SEATS)]
            (hand,) = draw([PLAIN[FOUR]], number, self.random)
            dies = {seat: self.random.randint(2, LAST_SET)} if seat != USER else {}
            yield self.seat("dead_leader", {seat: hand[:1] + hand[4:5] + hand[1:4] + hand[5:]}, dies, False)

    def leaders(self) -> Iterator[PokerCase]:
        for pattern in TABLES:
            for number in self._numbers(10):
                tables = cores(pattern, None, number, self.random) or []
                spare = self.shuffled(without(ALL_CODES, b"".join(tables)))
                hands = {}
                for seat, table in zip(self.random.sample(SEATS, len(tables)), tables, strict=True):
                    highest = max(table)
                    hidden = bytes(sorted(spare, key=lambda card: card > highest)[:2])
                    spare = without(spare, hidden)
                    hands[seat] = self.shuffled(bytes([highest]) + hidden) + without(table, bytes([highest]))
                yield self.seat("leader", hands, {}, False)

    def losing_streak(self) -> list[PokerCase]:
        """The user goes below zero on hands worth playing, as do two AIs, and then each wins."""
        games = []
        for number in range(LOSING_STREAK):
            winner = 1 if number < LOSING_STREAK - 8 else SEATS[number % len(SEATS)]
            best, good = draw([PLAIN[FOUR], PLAIN[FULL_HOUSE]], number, self.random)
            games.append(self.seat(DEBT, {USER: self.for_the_table(good), winner: best}, {}, False))
        return games

    def twins(self, number: int, face_up_cards: int) -> list[PokerCase]:
        """Two games that look alike to the user. The AIs' hidden cards are weak in one only."""
        # An AI shows its highest card, so it can hide aces only behind an ace.
        shown = self.shuffled(ALL_CODES[-16:])[: face_up_cards * len(AI_SEATS)]
        if number % 2 and face_up_cards == 1:
            shown = self.shuffled(ALL_CODES[-1:] + self.shuffled(ALL_CODES[-16:-4])[:2])
        known = self.shuffled(without(ALL_CODES, shown))[: HAND_SIZE + LAST_SET * len(AI_SEATS)]
        values = self.random.choice(self.rand_scripts)
        twins = []
        for choose in (min, max):
            hands, spare = [known[:HAND_SIZE]], without(ALL_CODES, shown + known)
            for index in range(len(AI_SEATS)):
                first, last = shown[index :: len(AI_SEATS)], known[HAND_SIZE + index :: len(AI_SEATS)]
                lower = [card for card in spare if card < min(first)]
                options = map(bytes, combinations(lower, FIRST_CARDS - face_up_cards))
                if number % 2:
                    hidden = choose(options, key=sum)
                else:
                    some = self.random.sample(list(options), 10)
                    hidden = choose((usual_condition(first + one + last), one) for one in some)[1]
                hands.append(self.shuffled(first + hidden) + last)
                spare = without(spare, hidden)
            twins.append(replace(seated(TWIN, hands, {}, self.shuffled()), values=values))
        return twins

    def _contests(self, tag: str, situations: Sequence[Situation], games: int) -> Iterator[PokerCase]:
        for number in self._numbers(games):
            drawn = [self.shuffled(hand) for hand in draw(situations, number, self.random)]
            hands = dict(zip(self.random.sample(SEATS, len(drawn)), drawn, strict=True))
            weakest = min(map(usual_condition, drawn))
            if USER not in hands:
                spare = without(ALL_CODES, b"".join(drawn))
                options = [bytes(self.random.sample(spare, HAND_SIZE)) for _ in range(8)]
                hands[USER] = next((hand for hand in options if usual_condition(hand) < weakest), options[0])
            idle = [seat for seat in AI_SEATS if seat not in hands]
            stays = weakest.name >= Combination.STRAIGHT and self.random.random() < 0.5
            dies = {} if stays else {seat: self.random.randint(2, LAST_SET) for seat in idle}
            yield self.seat(tag, hands, dies)

    def _numbers(self, count: int) -> range:
        start = self.random.randrange(1000)
        return range(start, start + count)

    def _deaths(self, seats: Sequence[int]) -> dict[int, int]:
        return {seat: self.random.randint(2, LAST_SET) for seat in seats if self.random.random() < 0.45}

    def _rand_script(self, repeats: int) -> bytes:
        """All 52 values, some twice."""
        order = self.shuffled(EVERY_VALUE)
        values = list(order)
        for _ in range(repeats):
            place = self.random.randrange(1, len(values))
            earlier = self.random.choice([0, place - 1, self.random.randrange(place)])
            values.insert(place, values[earlier])
        for edge in (0, len(order) - 1) if repeats >= 4 else ():
            values.insert(min(values.index(edge) + self.random.randint(1, 9), len(values) - 1), edge)
        return bytes(values)
