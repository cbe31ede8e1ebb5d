"""Splits printed bytes into cards and words, in any of their usual spellings."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from grader.model.errors import UsageError
from grader.model.messages import msg
from reference.cards import RANK_NAMES, SUIT_LETTERS, Card
from reference.seven_poker.hands import Combination
from reference.seven_poker.rules import USER

# Letter case never matters, and a space stands for any spacing, or none.
_USUAL = {
    # Bytes 3 to 6 are the suits of a Windows console.
    "S": "♠|♤|\x06|spade|spades|spd|스페이드|스페이스|스패이드",
    "D": "♦|♢|◆|◇|◈|\x04|diamond|diamonds|dia|다이아몬드|다이아|다이야몬드|다이야",
    "H": "♥|♡|❤|\x03|heart|hearts|hrt|하트",
    "C": "♣|♧|☘|\x05|clover|clovers|club|clubs|clv|클로버|클로바|크로버|클럽",
    "A": "14|1|01|ace|에이스",
    "K": "13|king|킹",
    "Q": "12|queen|퀸",
    "J": "11|jack|잭",
    "10": "t|ten",
    "9": "09|nine",
    "8": "08|eight",
    "7": "07|seven",
    "6": "06|six",
    "5": "05|five",
    "4": "04|four",
    "3": "03|three",
    "2": "02|two|deuce",
    # 탑 in CP949 is also valid UTF-8, for ž.
    "Top": "top card|high card|high|no pair|nothing|탑|톱|탑 카드|하이 카드|노 페어|ž",
    "One Pair": "pair|1 pair|원 페어|페어|1 페어",
    "Two Pair": "two pairs|2 pair|2 pairs|투 페어|2 페어",
    "Triple": "triples|trips|tripple|triplet|three of a kind|3 of a kind|three card|트리플|쓰리 카드",
    "Straight": "스트레이트",
    "Flush": "플러시|플러쉬|플래시|플래쉬|후러쉬",
    "Full House": "풀 하우스",
    "Four Card": "four cards|four of a kind|4 of a kind|quads|포 카드|포 오브 어 카인드",
    "Straight Flush": "스트레이트 플러시|스트레이트 플러쉬|스티플",
    "Royal Straight Flush": "royal flush|royal|로티플|로열 플러시|로열 플러쉬|로얄 플러시|로얄 플러쉬"
    "|로열 스트레이트 플러시|로열 스트레이트 플러쉬|로얄 스트레이트 플러시|로얄 스트레이트 플러쉬",
    "Player": "p|seat|ai|ai player|player ai|computer|com|cpu|bot|플레이어|선수|참가자|컴퓨터|좌석|자리",
    "User": "you|your|me|my|human|사용자|유저|당신|본인|나|내|나의",
    "table": "face up|open|테이블|오픈|공개|바닥",
    "cards": "card|hand|hands|카드|패|손패",
    "Winner": "winning|champion|victor|승자|우승자|승리자|위너",
    "wins": "win|won|victory|승리|우승|이겼|이김",
    "dead": "die|dies|died|fold|folds|folded|다이|폴드|사망|죽음|죽었",
}
# Words that say nothing by themselves, and words that take back what a line says.
FILLERS = "is|are|the|a|an|s|has|have|with|by|of|this|game|goes|to|은|는|이|가|의|님|로|으로|번|입니다"
DENIALS = "not|no|never|cannot|didn|doesn|don|isn|if|last winner|previous|games|times|지난|이전"
# In Korean these follow what they take back.
CLOSING_DENIALS = "못|않|실패|아니|아닙|아님|아닌"


def spellings_with(more: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Every spelling, in lower case, with those that a rubric adds."""
    spellings = {usual: [usual.lower(), *others.split("|")] for usual, others in _USUAL.items()}
    by_lower_case = {usual.lower(): usual for usual in _USUAL}
    for usual, others in more.items():
        if usual.lower() not in by_lower_case:
            raise UsageError(
                msg(
                    "the rule `spellings` names {usual}; use one of: {names}",
                    usual=repr(usual),
                    names=", ".join(_USUAL),
                )
            )
        spellings[by_lower_case[usual.lower()]] += [
            other.strip().lower() for other in others if other.strip()
        ]
    return spellings


class Token(NamedTuple):
    """`kind` is card, seat, combination, number, amount, newline, denial, unknown, or a label."""

    kind: str
    value: int = 0


CLOSING_DENIAL = Token("denial", 1)
CACHED = 4096  # entries of each cache, which no output can then grow without end

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B|c)")
# Money differs from game to game; written alike, it lets the games share a layout.
_AMOUNTS = re.compile("[0-9][0-9][0-9]+")
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
# In "wins with a spade flush" and "wins as the last one" there is no ace.
_PROSE = re.compile(
    r" (?:a(?<=[a-z]{2} a)(?= \w+ (?i:flush|straight|royal))|as(?<=[a-z,]{3} as)(?= [A-Za-z]{3}))"
)
# These two follow a word's first character.
_START = r"(?<![a-z0-9].)(?<![a-z0-9]['’].)"
_NO_LETTER_BEFORE = "(?<![a-z].)"
_END = r"(?![a-z0-9])"
_WITHIN_CARD = r"(?: of |[ \t_:,./|()\[\]'\"-]{0,4})"
_SPACING = r"[ \t_-]*"
_GLYPHS = {
    chr(first + place): Card(rank, suit)
    for suit, first in ((4, 0x1F0A1), (2, 0x1F0B1), (3, 0x1F0C1), (1, 0x1F0D1))
    for place, rank in enumerate((14, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 12, 13))
    if rank
}
_PLAIN = {ord(glyph): f" {card} " for glyph, card in _GLYPHS.items()} | {0xFE0E: "", 0xFE0F: ""}
_UNPLAIN = re.compile(f"[\ufe0e\ufe0f{min(_GLYPHS)}-{max(_GLYPHS)}]")


def decode(printed: bytes) -> str:
    try:
        return printed.decode()
    except UnicodeDecodeError:
        # The course's own lines may be UTF-8 among the student's CP949.
        codecs = (("utf-8", "ignore"), ("utf-8", "replace"), ("cp949", "replace"))
        lines = zip(*(printed.decode(*codec).split("\n") for codec in codecs), strict=True)
        return "\n".join([utf8 if utf8 == replaced else cp949 for utf8, replaced, cp949 in lines])


def plain_text(printed: bytes) -> str:
    """Lower-case text, without what only changes its look."""
    text = decode(printed)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        if _UNPLAIN.search(text):
            text = text.translate(_PLAIN)
    if "\x1b" in text:
        text = _ESCAPES.sub("", text)
    if " a" in text:
        text = _PROSE.sub("", text)
    if b"999" in text.encode().translate(_NINES):  # many times faster than the pattern's own search
        text = _AMOUNTS.sub("999", text)
    return text.lower()


def _any_of(words: Iterable[str], start: str = "", end: str = "") -> str:
    """A pattern for the longest of `words`. `start` and `end` guard those in Latin letters or digits.

    Each branch begins with a plain character, which lets `re` skip the text where none does.
    """
    endings: dict[str, list[str]] = {}
    for word in sorted(set(words), key=lambda word: (-len(word), word)):
        rest = _SPACING.join(map(re.escape, word[1:].split(" ")))
        endings.setdefault(word[0], []).append(rest + end * _is_latin(word[-1]))
    branches = (
        f"{re.escape(first)}{start * _is_latin(first)}(?:{'|'.join(rests)})"
        for first, rests in endings.items()
    )
    return f"(?:{'|'.join(branches)})"


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _key(word: str) -> str:
    return re.sub(_SPACING, "", word)


class Lexicon:
    """The spellings of one rubric, compiled."""

    def __init__(self, more: Mapping[str, Sequence[str]]) -> None:
        words = spellings_with(more)
        self._suits = {_key(word): suit for suit, usual in SUIT_LETTERS.items() for word in words[usual]}
        self._ranks = {_key(word): rank for rank, usual in RANK_NAMES.items() for word in words[usual]}
        suits = [word for usual in SUIT_LETTERS.values() for word in words[usual]]
        ranks = [word for usual in RANK_NAMES.values() for word in words[usual]]
        orders = [(suits, ranks), (ranks, suits)]
        cards = [_any_of(a, start=_START) + _WITHIN_CARD + _any_of(b, end=_END) for a, b in orders]
        # "2 ♠ 3 ♥" reads two ways, so each order has its pattern.
        self.notations = [re.compile(f"({card})") for card in cards]
        self._halves = [re.compile(f"({_any_of(a)}){_WITHIN_CARD}({_any_of(b)})") for a, b in orders]

        meanings = {word: Token("filler") for word in FILLERS.split("|")}
        meanings |= {word: Token("denial") for word in DENIALS.split("|")}
        meanings |= dict.fromkeys(CLOSING_DENIALS.split("|"), CLOSING_DENIAL)
        for label in ("Player", "table", "cards", "Winner", "wins", "dead"):
            meanings |= dict.fromkeys(words[label], Token(label.lower()))
        meanings |= dict.fromkeys(words["User"], Token("seat", USER))
        for combination in Combination:
            meanings |= dict.fromkeys(words[combination.label], Token("combination", combination))
        self._meanings = {_key(word): token for word, token in meanings.items()}
        player = _any_of([*words["Player"], "user", "유저", "사용자"], start=_NO_LETTER_BEFORE)
        self._token = re.compile(
            rf"{player}[ \t_#:=.(\[<]*(?:no\.? ?|번호 ?|-(?<=[a-z]-))?(?P<seat>[-0]?\d)(?![\d,]\d|\d)"
            rf"|(?P<seat_first>\d){_START} ?(?:번 ?{player}|p{_END})"
            rf"|(?P<card>{'|'.join(cards)})"
            rf"|(?=.{_START})"
            rf"(?P<unspaced>(?:[sdhc](?:1[0-4]|[2-9tjqka])){{2,}}|(?:(?:1[0-4]|[2-9tjqka])[sdhc]){{2,}}){_END}"
            r"|(?P<filler>\d(?:st|nd|rd|th|번째)|(?<=[가-힣])(?:나|내|패))"
            rf"|(?P<word>{_any_of(meanings, start=_NO_LETTER_BEFORE, end='(?![a-z])')})"
            r"|(?P<amount>-?(?:\d\d?,)?999)|(?P<number>-?\d+)|(?P<newline>[\r\n])"
            r"|(?P<unknown>[a-z]+|[^\W\d_]|[♠-♧\ufffd?])"
        )
        self.card = lru_cache(CACHED)(self._card)
        on_line = lru_cache(CACHED)(lambda line: tuple(self._tokens(line)))
        self.tokens = lru_cache(CACHED)(lambda text: tuple(chain(*map(on_line, text.splitlines(True)))))

    def _card(self, text: str) -> Card:
        if found := self._halves[0].fullmatch(text):
            suit, rank = found.groups()
        else:
            found = self._halves[1].fullmatch(text)
            assert found
            rank, suit = found.groups()
        return Card(self._ranks[_key(rank)], self._suits[_key(suit)])

    def _tokens(self, text: str) -> Iterator[Token | Card]:
        for found in self._token.finditer(text):
            kind = found.lastgroup or ""
            word = found[kind]
            if kind == "card":
                yield self.card(word)
            elif kind == "unspaced":
                yield from map(self.card, re.findall(r"[a-z]1\d|1\d[a-z]|..", word))
            elif kind in ("seat", "seat_first", "number"):
                yield Token(kind.removesuffix("_first"), int(word))
            elif (token := self._meanings[_key(word)] if kind == "word" else Token(kind)).kind != "filler":
                yield token
