"""Whose turn it is and the move number, found as the parts of the screen that change along with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from grader.assignments.tic_tac_toe.screen.words import Vocabulary, Words, is_number, shape_of
from reference.tic_tac_toe.rules import MARKS, other

# A sign is trusted if it is right on this share of the screens. The others are then faults.
TURN_SHARE, COUNTER_SHARE = 0.5, 0.7
_START, _END, _LAST = "<start>", "<end>", "<last>"

Text = tuple[str, ...]


@dataclass(frozen=True)
class Player:
    mark: str
    started: bool

    def side(self, by_mark: bool) -> bool:
        """`Player 1` may be whoever has X, or whoever started."""
        return self.mark == "X" if by_mark else self.started


@dataclass(frozen=True)
class TurnSign:
    """The phrases that are on the screen for one side and not for the other."""

    vocabulary: Vocabulary
    by_mark: bool
    phrases: dict[bool, frozenset[Words]]
    share: float

    def names(self, side: bool) -> set[str]:
        own, others = (
            {word for phrase in self.phrases[each] for word in phrase} for each in (side, not side)
        )
        return {word for word in own - others if word.isalnum()}

    def contradicts(self, text: Text, player: Player) -> bool:
        present = _phrases(text, self.vocabulary)
        sides = [side for side, phrases in self.phrases.items() if phrases <= present]
        if len(sides) != 1:
            return False
        if mark := self._mark(sides[0]):
            return mark != player.mark
        return sides[0] != player.side(self.by_mark)

    def _mark(self, side: bool) -> str | None:
        own, others = (self.names(each).intersection(MARKS) for each in (side, not side))
        marks = own or set(map(other, others))
        return marks.pop() if len(marks) == 1 else None


def find_turn_signs(screens: Sequence[tuple[Text, Player]], vocabulary: Vocabulary) -> list[TurnSign]:
    """The most reliable first. `Player 2 (X)` may be two signs: one of the mark and one of the order."""
    signs = (_turn_sign(screens, vocabulary, by_mark) for by_mark in (True, False))
    return sorted((sign for sign in signs if sign.share > TURN_SHARE), key=lambda sign: -sign.share)


def _turn_sign(screens: Sequence[tuple[Text, Player]], vocabulary: Vocabulary, by_mark: bool) -> TurnSign:
    totals = Counter(player.side(by_mark) for _, player in screens)
    seen: dict[bool, Counter[Words]] = {True: Counter(), False: Counter()}
    for (text, player), times in Counter(screens).items():
        seen[player.side(by_mark)].update(dict.fromkeys(_phrases(text, vocabulary), times))
    phrases, shares = {}, []
    for side, counts in seen.items():
        leads = {
            phrase: count / totals[side] - seen[not side][phrase] / max(1, totals[not side])
            for phrase, count in counts.items()
        }
        shares.append(max(leads.values(), default=0))
        phrases[side] = frozenset(phrase for phrase, lead in leads.items() if lead == shares[-1])
    return TurnSign(vocabulary, by_mark, phrases, min(shares))


def _phrases(text: Text, vocabulary: Vocabulary) -> set[Words]:
    """Runs of up to three words. The last of its shape counts twice, as a screen may be drawn twice."""
    runs = [run for line in text for run in _runs(vocabulary.words(line))]
    return {run for _, run in runs} | {(_LAST, *run) for run in dict(runs).values()}


@cache
def _runs(words: Words) -> list[tuple[Words, Words]]:
    padded = (_START, *words, _END)
    runs = (padded[at : at + length] for length in (1, 2, 3) for at in range(len(padded) - length + 1))
    return [(shape_of(run), run) for run in runs]


@dataclass(frozen=True)
class MoveCounter:
    """The words around the number that counts the moves."""

    vocabulary: Vocabulary
    places: frozenset[Words]

    def contradicts(self, text: Text, number: int) -> bool:
        numbers = _numbers(text, self.vocabulary)
        return all(place in numbers and not _is_at(number, numbers[place]) for place in self.places)

    def counts_moves_made(self, text: Text) -> bool:
        return any(
            re.search(self.vocabulary.wording.moves_made, line, re.I)
            for line in text
            if self.places & _numbers((line,), self.vocabulary).keys()
        )


def find_counter(screens: Sequence[tuple[Text, int]], vocabulary: Vocabulary) -> MoveCounter | None:
    right: Counter[Words] = Counter()
    for (text, number), times in Counter(screens).items():
        places = (place for place, shown in _numbers(text, vocabulary).items() if _is_at(number, shown))
        right.update(dict.fromkeys(places, times))
    most = max(right.values(), default=0)
    if most <= COUNTER_SHARE * len(screens):
        return None
    return MoveCounter(vocabulary, frozenset(place for place, count in right.items() if count == most))


def _is_at(number: int, shown: set[int]) -> bool:
    """A list of earlier moves ends at the number. The columns' labels run past it."""
    return number in shown and number + 1 not in shown


def _numbers(text: Text, vocabulary: Vocabulary) -> dict[Words, set[int]]:
    found = defaultdict(set)
    for line in text:
        for place, number in _placed_numbers(vocabulary.words(line)):
            found[place].add(number)
    return found


def _placed_numbers(words: Words) -> Iterator[tuple[Words, int]]:
    shape = (_START, _START, *shape_of(words), _END, _END)
    for at, word in enumerate(words):
        if is_number(word):
            for place in (shape[at : at + 3], shape[at + 2 : at + 5], shape[at + 1 : at + 4]):
                yield place, int(word)
