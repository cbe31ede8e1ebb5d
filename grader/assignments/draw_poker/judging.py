"""Plays the games and turns each call into checks."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from grader.assignments.calls.caller import Caller
from grader.assignments.calls.poker_items import title_of
from grader.assignments.calls.tally import Check
from grader.assignments.calls.trace import Case, are_cards, command, shown
from grader.assignments.draw_poker.cases import Game
from grader.assignments.draw_poker.decks import DeckRound, DrawDeck
from grader.assignments.draw_poker.rulings import Ruling, rulings
from grader.assignments.draw_poker.walking import (
    SEATS,
    State,
    Turn,
    as_written,
    call_text,
    is_hand,
    outcome_text,
    walk,
)
from grader.model.findings import Cards, Exhibit, Finding, Table
from grader.model.messages import Message, msg, verbatim
from reference.draw_poker.game import WINNERS, hand_of
from reference.draw_poker.rules import Rules
from reference.numbered_cards import PACK, name_of, names_of, rest_of_pack

MOST_ROWS = 10
# For each function, how many different cards it must have dealt once it has dealt so many.
# A fair one falls short less than once in a million million submissions.
SPREADS = {"deal": ((1500, len(PACK)), (200, 30)), "change": ((200, 30),)}
Played = tuple[DrawDeck, Case, list[Turn]]


class Judge:
    def __init__(self, rules: Rules, caller: Caller, games: Sequence[Game]) -> None:
        self.rules, self.caller, self.games = rules, caller, games

    def checks(self) -> Iterator[Check]:
        played = self._played([(deck, deck.case(kind)) for kind, deck in self.games])
        for each in played:
            yield from self._checks(*each, trust_laid_out_changes=False)
        yield from self._spread(played)

    def second_chance(self, blocked: Collection[str]) -> Iterator[Check]:
        """`change` without `deal`, `pay` without `betOne` and `judge`, and later rounds with no showdown."""
        scenes: list[tuple[DrawDeck, Case]] = []
        if any(name.startswith(("cards.", "change.")) for name in blocked):
            hands = (deck.rounds[0] for _, deck in self.games if deck.rounds[0].user)
            dealt = (deck for _, deck in self.games if len(deck.rounds) == 1 and not deck.rounds[0].user)
            for laid, deck in zip(hands, dealt, strict=False):
                scene = replace(deck, rounds=(replace(deck.rounds[0], user=laid.user, dealer=laid.dealer),))
                scenes.append((scene, scene.case("change")))
        if any(name.startswith("money.") for name in blocked):
            for bet, who_won in ((bet, who_won) for bet in (1, 4, 7) for who_won in WINNERS):
                paying = (command("new", 0, 20), command("stake", bet), command("pay", who_won))
                scenes.append((DrawDeck(format=1, rounds=(DeckRound(),)), Case("pay", "pay", paying)))
        if any(name.startswith("rounds.") for name in blocked):
            for kind, deck in self.games:
                if len(deck.rounds) > 1:
                    needed = ("new", *(("lay", "user.check") if deck.rounds[0].user else ("deal", "change")))
                    commands = tuple(text for text in deck.case(kind).commands if text.split()[0] in needed)
                    scenes.append((deck, Case("rounds", kind, commands)))
        for each in self._played(scenes):
            yield from self._checks(*each, trust_laid_out_changes=True)

    def _played(self, games: Sequence[tuple[DrawDeck, Case]]) -> list[Played]:
        runs = self.caller.run([case for _, case in games])
        return [
            (deck, case, list(walk(deck, calls))) for (deck, case), calls in zip(games, runs, strict=True)
        ]

    def _checks(
        self, deck: DrawDeck, case: Case, turns: list[Turn], trust_laid_out_changes: bool
    ) -> Iterator[Check]:
        misjudged: set[str] = set()  # by `check`, in this round
        for index, turn in enumerate(turns):
            function = turn.call.function.rpartition(".")[2]
            if function in ("deal", "lay"):
                misjudged = set()
            # A program may keep a shuffled deck of its own, which laid-out hands contradict.
            if function == "change" and deck.rounds[turn.round].user and not trust_laid_out_changes:
                continue
            for ruling in rulings(turn, self.rules):
                yield Check(
                    ruling.rests_on,
                    function,
                    ruling.complaint is None,
                    ruling.expected,
                    10 * index + len(ruling.rests_on) + len(turn.call.arguments),
                    partial(self._finding, deck, case, turns, index, ruling),
                    follows_from=misjudged if function == "judge" else (),
                    derails=turn.after is None or "deal.hands" in ruling.rests_on,
                    question=turn,
                    observed=observed_answer(turn),
                )
                if function == "check" and ruling.complaint:
                    misjudged = misjudged | ruling.rests_on

    def _spread(self, played: Sequence[Played]) -> Iterator[Check]:
        for function, spreads in SPREADS.items():
            counts = [list(_cards_dealt(function, turns)) for _, _, turns in played]
            seen = {card for cards in counts for card in cards}
            # Games that the fixed clock made alike count once.
            count = sum(map(len, set(map(tuple, counts))))
            if needed := next((needed for least, needed in spreads if count >= least), None):
                yield Check(
                    {"cards.random"},
                    function,
                    len(seen) >= needed,
                    frozenset(seen),
                    0,
                    partial(_narrow, function, count, seen),
                )

    def _finding(
        self, deck: DrawDeck, case: Case, turns: Sequence[Turn], index: int, ruling: Ruling
    ) -> Finding:
        turn = turns[index]
        assert ruling.complaint
        replay = replace(deck, about="", rules={}, rounds=deck.rounds[: turn.round + 1])
        exhibits = [*self._hands_shown(turn, ruling)]
        if turn.round or turn.call.function in ("betOne", "pay", "change"):
            exhibits.append(_history(turns[: index + 1]))
        finding = Finding(ruling.complaint, tuple(exhibits), replay=replay.on_one_line())
        return self.caller.with_fault(finding, case, as_written(turn.call))

    def _hands_shown(self, turn: Turn, ruling: Ruling) -> Iterator[Exhibit]:
        function = turn.call.function
        marked = tuple(map(name_of, ruling.marked))

        def row(label: Message, state: State, seat: str, titled: bool) -> Iterator[Cards]:
            cards = getattr(state, seat)
            if cards and are_cards(cards):
                title = title_of(hand_of(cards, self.rules).category) if titled else None
                yield Cards(label, tuple(map(name_of, cards)), marked, caption=title)

        for seat in SEATS:
            if function in ("judge", f"{seat}.check") and turn.dealt:
                yield from row(
                    verbatim(f"{seat}.value = {shown(getattr(turn.dealt, seat))}"), turn.dealt, seat, True
                )
            if function == "change":
                yield from row(msg("{seat}, before", seat=seat), turn.before, seat, False)
            if function in ("deal", "change") and turn.after:
                yield from row(msg("{seat}, after", seat=seat), turn.after, seat, False)


def observed_answer(turn: Turn) -> object:
    if turn.after is None:
        return None
    seat = turn.call.function.removesuffix(".check")
    return getattr(turn.after, f"{seat}_value" if seat in SEATS else "money" if seat == "pay" else "answer")


def _cards_dealt(function: str, turns: Sequence[Turn]) -> Iterator[int]:
    for turn in turns:
        if (
            turn.call.function == function
            and turn.after
            and is_hand(turn.after.user)
            and is_hand(turn.after.dealer)
        ):
            cards = turn.after.user + turn.after.dealer
            if function == "deal" and min(len(set(turn.after.user)), len(set(turn.after.dealer))) > 1:
                yield from cards
            elif function == "change" and turn.before.has_hands:
                yield from (card for card in cards if card not in turn.before.user + turn.before.dealer)


def _narrow(function: str, count: int, seen: Collection[int]) -> Finding:
    summary = msg(
        "Of {count} cards that {call} dealt, only {different} were different.",
        count=count,
        call=f"{function}()",
        different=len(seen),
    )
    never = Cards(msg("Never dealt"), tuple(names_of(rest_of_pack(seen)).split()))
    deck = DrawDeck(format=1, rounds=(DeckRound(change=(0, 1, 2)),) * 3)
    return Finding(summary, (never,), replay=deck.on_one_line())


def _history(turns: Sequence[Turn]) -> Table:
    rows = [
        (call_text(turn.call), outcome_text(turn.call, turn.after) if turn.after else "")
        for turn in turns[-MOST_ROWS:]
    ]
    return Table(msg("Your game, after each call"), (msg("Call"), msg("Outcome")), tuple(rows), len(rows) - 1)
