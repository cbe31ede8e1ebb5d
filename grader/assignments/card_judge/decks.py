"""Deck files, and the questions that they ask: each is one call of one function."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from grader.assignments.calls.trace import Case, command, counted, shown
from grader.judging.assignment import Deck
from grader.model.messages import msg
from reference.blackjack import Outcome
from reference.card_judge import answers
from reference.card_judge.rules import Rules
from reference.numbered_cards import Numbers, names_of, parse_numbers
from reference.western_poker import Category, power_of

MOST_POKER_CARDS = 7


class Question(NamedTuple):
    function: str
    player: Numbers
    opponent: Numbers
    seat: int = 0
    again: bool = False  # it is asked after other calls
    group: str = "deck"

    @property
    def cards(self) -> Numbers:
        return self.opponent if self.seat else self.player

    @property
    def is_blackjack(self) -> bool:
        return self.function in ("result", "action_judge")

    @property
    def compares(self) -> bool:
        return self.function in ("result", "poker_winner")

    @property
    def cards_shown(self) -> Numbers:
        return self.player + self.opponent if self.compares else self.cards

    @property
    def is_sorted(self) -> bool:
        hands = (self.player, self.opponent) if self.compares else (self.cards,)
        return all(cards == in_order(cards) for cards in hands)

    def __str__(self) -> str:
        arguments = "" if self.is_blackjack else "p0, p1" if self.function == "poker_winner" else self.seat
        return f"{self.function}({arguments})"

    def answer(self, rules: Rules) -> object:
        match self.function:
            case "result":
                return int(answers.result(self.player, self.opponent, rules))
            case "action_judge":
                return int(answers.action_judge(self.player, rules))
            case "suit_num":
                return answers.suit_num(self.cards, rules)
            case "poker_hand":
                return answers.poker_hand(self.cards, rules)
        return answers.poker_winner(
            answers.hand_of(self.player, rules), answers.hand_of(self.opponent, rules)
        )

    def accepts(self, value: object, rules: Rules, flat_lists: bool) -> bool:
        answer = self.answer(rules)
        if self.function == "result" and answer == Outcome.BUST and rules.bust_may_be_a_loss:
            return value in (Outcome.BUST, Outcome.LOSS)
        return value == (flat(answer) if flat_lists and self.function == "poker_hand" else answer)

    def meaning(self, value: object, rules: Rules) -> Numbers:
        """The same for two ways of writing one answer."""
        is_bust = self.function == "result" and value == Outcome.BUST
        return flat(int(Outcome.LOSS) if is_bust and rules.bust_may_be_a_loss else value)

    def case(self, rules: Rules, *first: str) -> Case:
        hands = command("hands", *counted(self.player, self.opponent))
        if self.function == "poker_winner":
            codes = (flat(answers.poker_hand(cards, rules)) for cards in (self.player, self.opponent))
            commands = [command(self.function, *counted(*codes))]
        else:
            commands = [hands, self.function if self.is_blackjack else command(self.function, self.seat)]
        if self.again:
            commands = [
                command("hands", *counted(self.opponent, self.player)),
                commands[1],
                *commands,
                *commands,
            ]
        return Case(self.function, self.group, (*first, *commands))

    def deck(self) -> "CardJudgeDeck":
        game: Literal["blackjack", "poker"] = "blackjack" if self.is_blackjack else "poker"
        return CardJudgeDeck(
            format=1, game=game, player=names_of(self.player), opponent=names_of(self.opponent)
        )

    def line(self, value: object) -> str:
        return f"{self}{' again' if self.again else ''} = {shown(value)}"


class CardJudgeDeck(Deck, frozen=True, kw_only=True):
    game: Literal["blackjack", "poker"]
    player: str
    opponent: str
    community: str = ""  # in both poker hands

    def __post_init__(self) -> None:
        sizes = [len(cards) for cards in self.hands()]
        if self.game == "poker" and max(sizes) > MOST_POKER_CARDS:
            raise ValueError(msg("a poker hand holds at most seven cards, the community cards among them"))
        if self.game == "blackjack" and (min(sizes) < 2 or self.community):
            raise ValueError(
                msg("a blackjack hand holds at least two cards, and there are no community cards")
            )

    def hands(self) -> tuple[Numbers, Numbers]:
        return parse_numbers(f"{self.player} {self.community}"), parse_numbers(
            f"{self.opponent} {self.community}"
        )

    def questions(self) -> Iterator[Question]:
        hands = self.hands()
        if self.game == "blackjack":
            yield from (Question(function, *hands) for function in ("action_judge", "result"))
            return
        yield from (Question(name, *hands, seat) for name in ("suit_num", "poker_hand") for seat in (0, 1))
        yield Question("poker_hand", *hands, again=True)
        yield Question("poker_winner", *hands)

    def heading(self) -> list[str]:
        return [
            f"hands[{seat}] = {shown(cards)}  {names_of(cards)}".rstrip()
            for seat, cards in enumerate(self.hands())
        ]


def in_order(cards: Numbers) -> Numbers:
    return tuple(sorted(cards, key=power_of, reverse=True))


def flat(value: object) -> Numbers:
    """The numbers of nested lists, in order. Anything else in them becomes -1."""
    if not isinstance(value, tuple):
        return (value if isinstance(value, int) else -1,)
    return tuple(number for each in value for number in flat(each))


def category_in(code: Numbers) -> Category | None:
    """What a flat answer of poker_hand stands for."""
    return (
        Category(Category.ROYAL_FLUSH - code[0]) if code and code[0] in range(answers.TOO_FEW_CARDS) else None
    )
