"""The announcement at a game's end."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from grader.assignments.tic_tac_toe.screen.words import Vocabulary, Words
from reference.tic_tac_toe.rules import MARKS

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
class Announcer:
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
        """From the last screens of games. A line that follows both results tells nothing."""
        texts: dict[Kind, list[Iterable[str]]] = {"win": list(wins), "draw": list(draws)}
        shapes = {kind: {shape for text in texts[kind] for shape in self._shapes(text)} for kind in texts}
        shared = shapes["win"] & shapes["draw"]
        self.learned = {
            shape: kind
            for kind in texts
            for text in texts[kind]
            if not (said := self.read(text)) or (kind == "draw" and self._denies_win(said, shapes["win"]))
            for shape in self._shapes(text) - shared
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
