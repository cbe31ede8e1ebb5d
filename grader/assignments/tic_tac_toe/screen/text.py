"""Reads the words on a screen: the players' names, whose turn it is, the move number and the result."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from grader.assignments.tic_tac_toe.decks import Wording
from reference.tic_tac_toe.rules import MARKS, other

NAMES = ("Ann", "Bob")  # typed when a program asks for the players' names
ANYONE = "<any>"

Words = tuple[str, ...]

# Scripts are kept apart, so that `X의`, `플레이어1` and `PlayerX` each hold a player's name.
_WORD = re.compile(r"[0-9]{1,9}|[A-Z]?[a-zà-ÿ]+|[A-Z]+|[а-яёА-ЯЁ]+|[가-힣]+|[^\W\d_]+|\S")
# These name the game, and no player.
_TITLE = re.compile(r"\d ?[xх×] ?\d|(?i:крестики\W+нолики|noughts\W+(and\W+)?crosses)")


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def shape_of(words: Words) -> Words:
    """What stays the same from one move to the next."""
    return tuple(ANYONE if word in MARKS or is_number(word) else word for word in words)


class Vocabulary:
    def __init__(self, wording: Wording, zero_is_o: bool, drawn: Mapping[str, str]) -> None:
        """`drawn` holds a program's own signs for the marks."""
        self.wording, self._drawn = wording, drawn
        self._meanings = {
            "X": wording.x,
            "O": wording.o + "|0" * zero_is_o,
            "1": f"{wording.first}|{NAMES[0]}",
            "2": f"{wording.second}|{NAMES[1]}",
        }
        self.meaning = cache(self._meaning)
        self.words = cache(self._words)

    def shape(self, line: str) -> Words:
        return shape_of(self.words(line))

    def mark(self, cell: str) -> str | None:
        if self._drawn:
            return self._drawn.get(cell)
        return meaning if (meaning := self.meaning(cell)) in MARKS else None

    def _meaning(self, word: str) -> str:
        if word in self._drawn and not is_number(word):
            return self._drawn[word]
        meanings = (name for name, pattern in self._meanings.items() if re.fullmatch(pattern, word, re.I))
        return next(meanings, word.lower())

    def _words(self, line: str) -> Words:
        return tuple(map(self.meaning, _WORD.findall(_TITLE.sub("", line))))


# A sign is trusted if it is right on this share of the screens. The others are then faults.
TURN_SHARE, COUNTER_SHARE = 0.5, 0.7
_START, _END, _LAST = "<start>", "<end>", "<last>"

Text = tuple[str, ...]


@dataclass(frozen=True)
class Mover:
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

    def contradicts(self, text: Text, player: Mover) -> bool:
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


def find_turn_signs(screens: Sequence[tuple[Text, Mover]], vocabulary: Vocabulary) -> list[TurnSign]:
    """The most reliable first. `Player 2 (X)` may be two signs: one of the mark and one of the order."""
    signs = (_turn_sign(screens, vocabulary, by_mark) for by_mark in (True, False))
    return sorted((sign for sign in signs if sign.share > TURN_SHARE), key=lambda sign: -sign.share)


def _turn_sign(screens: Sequence[tuple[Text, Mover]], vocabulary: Vocabulary, by_mark: bool) -> TurnSign:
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


Kind = Literal["win", "loss", "draw"]
PERSON, COMPUTER = "<person>", "<computer>"

_CLAUSE_END = re.compile(r"[,.;!?]")
_TALLY = re.compile(r"[:=-]\s*\d+\W*$|\b0\b")


def _is_tally(kind: Kind, clause: str) -> bool:
    return bool(_TALLY.search(clause)) or (kind == "draw" and any(map(str.isdigit, clause)))


def _players(words: Words, names: Collection[str]) -> list[str]:
    return [word for word in words if word in MARKS] or [word for word in words if word in names]


@dataclass(frozen=True)
class Announcement:
    kind: Kind | Literal["both"]
    line: str
    # Where to look for the player, nearest first: the clause, its line, the next line, the one before.
    surroundings: tuple[Words, ...] = ()
    before_verb: Words = ()

    def player(self, names: Collection[str]) -> str | None:
        """The mark, or else the one of `names`, that is said to have won or lost."""
        if set(MARKS).intersection(*self.surroundings[1:2]):  # in "O, you win" a computer may be meant
            names = set(names) - {PERSON}
        for distance, words in enumerate(self.surroundings):
            found = _players(words, names)
            if found and (distance == 0 or len(set(found)) == 1):
                return found[0]
        return None

    def is_ambiguous(self, names: Collection[str]) -> bool:
        """Only grammar tells "Sorry O - X wins" from "O outplays X and wins"."""
        return len(set(_players(self.before_verb, names))) > 1


@dataclass
class ResultReader:
    """Reads results by the rubric's patterns, and by lines learned from games whose result is known."""

    vocabulary: Vocabulary
    usual: frozenset[Words]  # lines that are there during play, such as "Three in a row wins"
    learned: dict[Words, Kind] = field(default_factory=dict)

    def news(self, text: Iterable[str]) -> list[str]:
        return [
            line
            for line in text
            if any(map(str.isalpha, line)) and self.vocabulary.shape(line) not in self.usual
        ]

    def read(self, text: Iterable[str]) -> Announcement | None:
        news = self.news(text)
        said = list(self._clauses(news))
        # A score table is no announcement, unless there is no other: "Winner: 1".
        said = [each for each in said if not _is_tally(*each[:2])] or said[:1]
        if not said:
            return None
        announcements = [self._announcement(*each, news) for each in said]
        draws = any(each.kind == "draw" for each in announcements)
        wins = any(each.kind == "win" and self._names_someone(each) for each in announcements)
        if draws and wins:
            return Announcement("both", " / ".join(dict.fromkeys(each.line for each in announcements)))
        return next((each for each in announcements if each.kind == "draw"), announcements[0])

    def learn(self, wins: Iterable[Iterable[str]], draws: Iterable[Iterable[str]]) -> None:
        """From the last screens of games.

        A line that follows both results tells nothing, unless it follows every win and only some draws:
        those were taken for wins.
        """
        texts: dict[Kind, list[Iterable[str]]] = {"win": list(wins), "draw": list(draws)}
        shapes = {kind: {shape for text in texts[kind] for shape in self._shapes(text)} for kind in texts}
        always = {
            kind: {
                shape for shape in shapes[kind] if all(shape in self._shapes(text) for text in texts[kind])
            }
            for kind in texts
        }
        shared = shapes["win"] & shapes["draw"]
        ignored = {"win": shared - (always["win"] - always["draw"]), "draw": shared}
        self.learned = {
            shape: kind
            for kind in texts
            for text in texts[kind]
            if not (said := self.read(text)) or (kind == "draw" and self._denies_win(said, shapes["win"]))
            for shape in self._shapes(text) - ignored[kind]
        }

    def _denies_win(self, said: Announcement, wins: set[Words]) -> bool:
        """As "Both lose" does. A win's own words with the name left blank do not."""
        if said.kind not in ("win", "loss") or not wins or self._names_someone(said):
            return False
        return any(map(str.isalpha, set(self.vocabulary.shape(said.line)).difference(*wins)))

    def _shapes(self, text: Iterable[str]) -> set[Words]:
        shapes = map(self.vocabulary.shape, self.news(text))
        return {shape for shape in shapes if any(map(str.isalpha, shape))}

    def _clauses(self, news: list[str]) -> Iterator[tuple[Kind, str, int]]:
        wording = self.vocabulary.wording
        patterns: dict[Kind, str] = {"draw": wording.draw, "win": wording.win, "loss": wording.loss}
        for number, line in enumerate(news):
            if learned := self.learned.get(self.vocabulary.shape(line)):
                yield learned, line, number
                continue
            for clause in _CLAUSE_END.split(line):
                found = {kind: re.search(pattern, clause.strip(), re.I) for kind, pattern in patterns.items()}
                starts = {kind: match.start() for kind, match in found.items() if match}
                if starts:
                    is_draw = "draw" in starts and (len(starts) == 1 or not _TALLY.search(clause))
                    yield "draw" if is_draw else min(starts, key=starts.__getitem__), clause, number

    def _announcement(self, kind: Kind, clause: str, number: int, news: list[str]) -> Announcement:
        near = (clause, news[number], *news[number + 1 : number + 2], *news[max(0, number - 1) : number])
        verb = re.search(getattr(self.vocabulary.wording, kind), clause, re.I)
        before_verb = self._with_roles(clause[: verb.start()]) if verb else ()
        return Announcement(kind, news[number].strip(), tuple(map(self._with_roles, near)), before_verb)

    def _with_roles(self, text: str) -> Words:
        roles = {PERSON: self.vocabulary.wording.person, COMPUTER: self.vocabulary.wording.computer}
        words = self.vocabulary.words(text)
        if any(word in ("1", "2") for word in words):  # "the second player" may be the computer
            del roles[PERSON]
        return tuple(
            next((role for role, pattern in roles.items() if re.fullmatch(pattern, word, re.I)), word)
            for word in words
        )

    @staticmethod
    def _names_someone(announcement: Announcement) -> bool:
        return bool({*MARKS, "1", "2", COMPUTER}.intersection(announcement.surroundings[0]))
