"""The rubric's `rules` block: the game's options, and the words by which a screen is read."""

import re
from dataclasses import dataclass, fields

from reference.tic_tac_toe.rules import Rules


@dataclass(frozen=True)
class Wording:
    """Regular expressions, matched without regard to case."""

    # Each of these matches one whole cell or word.
    x: str = "x|х|×|✕|✖|✗|✘|❌|ｘ|xs|cross(es)?|крест(ик)?(и|ы|а|ов)?|엑스.?"
    o: str = "o|о|○|◯|●|⭕|〇|ｏ|ㅇ|os|noughts?|circles?|нолик(и|а|ов)?|동그라미.?"
    first: str = "one|first|перв(ый|ого|ому)|첫|선공.?"
    second: str = "two|second|втор(ой|ого|ому)|두|후공.?"
    person: str = "you|your|human|player|user|вы|ты|ваша?|игрока?|человека?|당신.?|사용자.?|플레이어.?|사람.?"
    computer: str = "computer|cpu|ai|bot|i|компьютера?|бота?|ии|я|컴퓨터.?"
    # Each of these is searched for in a line.
    win: str = (
        r"\b(wins?|won|winner|victory|victorious|beats?|champion)\b"
        "|выигр|побе[дж]|승리|이겼|이김|이깁|승자|우승|승$"
    )
    loss: str = r"\b(loses?|lost|loser)\b|проигр|поражени|패배|졌"
    draw: str = (
        r"\b(drawn?|tied?|stalemate|nobody|no[- ]one|neither|no winners?|cat'?s game|winner\W+none)\b"
        "|ничь[яюе]й?\\b|дружба|никто|нет победител|победител\\w+ нет"
        "|무승부|비겼|비김|비깁|승자.{0,2}없|아무도"
    )
    moves_made: str = r"made|played|so far|done|moves|сделано|ходов|둔 수|진행된"

    def __post_init__(self) -> None:
        for field in fields(self):
            try:
                matches_nothing = re.search(getattr(self, field.name), "")
            except re.error as error:
                raise ValueError(f"`{field.name}` is not a regular expression: {error}") from None
            if matches_nothing:
                raise ValueError(f"`{field.name}` matches empty text, and so would match every line")


@dataclass(frozen=True)
class Rulings(Rules):
    opening: tuple[str, ...] = ()  # lines that get a program through the course's own menu
    wording: Wording = Wording()
