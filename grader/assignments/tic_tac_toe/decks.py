"""What a course writes in YAML: the rubric's `rules` block, and scripts of moves."""

import re
from dataclasses import dataclass, fields
from typing import Literal

import msgspec

from grader.judging.assignment import Deck
from grader.model.messages import msg
from reference.tic_tac_toe.game import numbers_in
from reference.tic_tac_toe.rules import Rules


@dataclass(frozen=True)
class Wording:
    """Regular expressions, matched without regard to case."""

    # Each of these matches one whole cell or word.
    x: str = "x|х|×|✕|✖|✗|✘|❌|ｘ|xs|cross(es)?|крест(ик)?([аиуы]|о[вм]|ами?)?|엑스.?"
    o: str = "o|о|○|◯|●|⭕|〇|ｏ|ㅇ|os|noughts?|circles?|нолик([аиу]|о[вм]|ами?)?|동그라미.?"
    first: str = "one|first|перв(ы[йм]|ого|ому)|첫|선공.?"
    second: str = "two|second|втор(ой|ым|ого|ому)|두|후공.?"
    person: str = "you|your|human|player|user|вы|ты|ваша?|игрока?|человека?|당신.?|사용자.?|플레이어.?|사람.?"
    computer: str = "computer|cpu|ai|bot|i|компьютера?|бота?|ии|я|컴퓨터.?"
    # Each of these is searched for in a line.
    win: str = (
        r"\b(wins?|won|winner|victory|victorious|beats?|defeats|champion)\b"
        "|выигр|побе[дж]|승리|이겼|이김|이깁|승자|우승|승$"
    )
    loss: str = r"\b(loses?|lost|loser|(is|was|been) (beaten|defeated))\b|проигр|поражени|패배|졌"
    draw: str = (
        r"\b(drawn?|tied?|stalemate|nobody|no[- ]one|neither|(no|not a|without a) win(ners?)?"
        r"|cat'?s game|winner\W+none)\b"
        r"|(winner|победитель|승자)\s*[:=]\s+([-–—]+|n/a)\s*$"
        "|ничь[яюе]й?\\b|ничейн|дружба|никто|никому|(нет|без) победител|победител\\w+ не(т| выявлен| определ)"
        "|무승부|비겼|비김|비깁|동점|(승자|이긴|승리한).{0,7}없|승부.{0,6}않|아무도"
    )
    moves_made: str = r"made|played|so far|done|moves|сделано|ходов|둔 수|진행된"

    def __post_init__(self) -> None:
        for field in fields(self):
            try:
                matches_nothing = re.search(getattr(self, field.name), "")
            except re.error as error:
                raise ValueError(
                    msg(
                        "`{name}` is not a regular expression: {error}",
                        name=field.name,
                        error=str(error),
                    )
                ) from None
            if matches_nothing:
                raise ValueError(
                    msg("`{name}` matches empty text, and so would match every line", name=field.name)
                )


@dataclass(frozen=True)
class TicTacToeRules(Rules):
    opening: tuple[str, ...] = ()  # lines that get a program through the course's own menu
    wording: Wording = Wording()


LONGEST_ENTRY = 80
Starter = Literal["X", "O", "computer"]


def rival(starter: Starter) -> Starter:
    return "O" if starter == "X" else "X"


class Script(Deck, frozen=True, kw_only=True):
    starter: Starter = "X"
    moves: tuple[str, ...]
    # A TA's settings, in the replay of a program that needs them.
    how_to_play: dict[str, str] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        for entry in self.moves:
            if not (entry.strip() and entry.isprintable() and len(entry) <= LONGEST_ENTRY):
                raise ValueError(
                    msg(
                        "a move is one line of 1 to {limit} printable characters",
                        limit=LONGEST_ENTRY,
                    )
                )
            if re.match(r"\s*[-+]?\d+\s+[-+]?\d", entry) and not numbers_in(entry):
                raise ValueError(
                    msg("the rules don't say what `{entry}` means; put a comma after each move", entry=entry)
                )
