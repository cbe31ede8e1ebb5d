"""The usual ways to print each thing, under its spelling in the handout."""

from collections.abc import Mapping, Sequence

from grader.model.errors import UsageError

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
DENIALS = "not|no|never|cannot|didn|doesn|don|isn|if|last winner|previous|games|times|못|않|실패|지난|이전"


def spellings_with(more: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Every spelling, in lower case, with those that a rubric adds."""
    spellings = {usual: [usual.lower(), *others.split("|")] for usual, others in _USUAL.items()}
    by_lower_case = {usual.lower(): usual for usual in _USUAL}
    for usual, others in more.items():
        if usual.lower() not in by_lower_case:
            raise UsageError(f"the rule `spellings` names {usual!r}; use one of: {', '.join(_USUAL)}")
        spellings[by_lower_case[usual.lower()]] += [
            other.strip().lower() for other in others if other.strip()
        ]
    return spellings
