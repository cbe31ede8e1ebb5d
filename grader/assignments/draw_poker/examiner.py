"""Plays the games and turns each call into checks."""

import dataclasses
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from grader.assignments.calls.assignment import Called, CallExaminer
from grader.assignments.calls.poker import hand_situation
from grader.assignments.calls.trace import Case, command
from grader.assignments.draw_poker.attribution import aspects
from grader.assignments.draw_poker.cases import Game, games, shorter_decks
from grader.assignments.draw_poker.decks import DrawDeck, DrawRound
from grader.assignments.draw_poker.explain import finding_of, line_asked_for, narrow_spread
from grader.assignments.draw_poker.mistakes import known_mistakes
from grader.assignments.draw_poker.play import (
    SEATS,
    DrawTurn,
    as_written,
    is_hand,
    line,
    places_kept,
    walk,
)
from grader.assignments.draw_poker.slips import inferred_mistakes
from grader.judging.checks import Check, Evidence, wrong_in
from grader.judging.examiner import Replay
from grader.judging.misconceptions import Mistake
from grader.model.findings import Diff, Finding
from grader.model.messages import joined, msg
from reference.draw_poker.game import WINNERS
from reference.draw_poker.rules import Rules
from reference.numbered_cards import PACK, names_of

MOST_RERUNS = 20
LEAST_EXCHANGES = 10
# For each function, how many different cards it must have dealt once it has dealt so many.
# A fair one falls short less than once in a million million submissions.
SPREADS = {"deal": ((1500, len(PACK)), (200, 30)), "change": ((200, 30),)}
Played = tuple[DrawDeck, Case, list[DrawTurn]]


class DrawExaminer(CallExaminer[Rules, Game]):
    functions = ("deal", "change", "check", "judge", "betOne", "pay")
    _too_few_cards: Sequence[Check] = ()  # only all the games together show these
    _carries_over = False  # from the first hand checked to the second
    _stuck: Collection[int] = ()  # the places whose card is never exchanged

    def cases(self) -> list[Game]:
        decks = [(f"deck {number}", deck) for number, deck in enumerate(self.job.decks)]
        return [*games(self.job.seed, self.caller.times), *decks]

    def judge(self, cases: Sequence[Game]) -> Iterator[Check]:
        played = self._played([(deck, deck.case(kind)) for kind, deck in cases])
        for each in played:
            yield from self._checks(*each, trust_laid_out_changes=False)
        spread = list(self._spread(played))
        self._too_few_cards = self._too_few_cards or wrong_in(spread)
        yield from spread

    def attribute(self, evidence: list[Evidence]) -> Iterator[Evidence]:
        """A hand that is misjudged only when checked after another belongs to `rounds.hands`."""
        later = [
            check
            for check in wrong_in(evidence)
            if check.question and check.question.call.function == "dealer.check" and not check.question.round
        ]
        tried = later[:: max(1, len(later) // MOST_RERUNS)]
        decks = [_checked_first(check.question) for check in tried]
        played = self._played([(deck, deck.case("alone")) for deck in decks])
        alone = [check for each in played for check in self._checks(*each, trust_laid_out_changes=False)]
        first = [check for check in alone if check.question.call.function == "user.check"]
        self._carries_over = bool(first) and all(check.right for check in first)
        checks = [each for each in evidence if isinstance(each, Check)]
        self._stuck = _stuck_places(checks)
        checks = _without_lucky_draws(checks)
        if self._carries_over:
            # A right winner between spoilt hands is luck, and shows nothing of the comparison.
            checks = [check for check in checks if not (check.right and check.follows_from)]
        return map(self._attributed, checks)

    def _attributed(self, check: Check) -> Check:
        if check.item == "change.chosen" and places_kept(check.question).intersection(self._stuck):
            return dataclasses.replace(check, depends_on=())
        if check.right or not self._carries_over or check.question is None:
            return check
        if check.question.call.function == "dealer.check":
            return check.moved_to("rounds.hands")
        # The dealer's hand was checked second, and the comparison may use what that left.
        return (
            dataclasses.replace(check, follows_from={"rounds.hands"}) if check.function == "judge" else check
        )

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return known_mistakes(self.rules, wrong)

    def infer(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return inferred_mistakes(self.rules, wrong)

    def retry(self, blocked: Collection[str]) -> Iterator[Check]:
        """`change` without `deal`, `pay` without `betOne` and `judge`, and later rounds with no showdown."""
        planned = self.cases()
        scenes: list[tuple[DrawDeck, Case]] = []
        if any(name.startswith(("cards.", "change.")) for name in blocked):
            hands = (deck.rounds[0] for _, deck in planned if deck.rounds[0].user)
            dealt = (deck for _, deck in planned if len(deck.rounds) == 1 and not deck.rounds[0].user)
            for laid, deck in zip(hands, dealt, strict=False):
                scene = replace(deck, rounds=(replace(deck.rounds[0], user=laid.user, dealer=laid.dealer),))
                scenes.append((scene, scene.case("change")))
        if any(name.startswith("money.") for name in blocked):
            for bet, who_won in ((bet, who_won) for bet in (1, 4, 7) for who_won in WINNERS):
                paying = (command("new", 0, 20), command("stake", bet), command("pay", who_won))
                scenes.append((DrawDeck(format=1, rounds=(DrawRound(),)), Case("pay", "pay", paying)))
        if any(name.startswith("rounds.") for name in blocked):
            for kind, deck in planned:
                if len(deck.rounds) > 1:
                    needed = ("new", *(("lay", "user.check") if deck.rounds[0].user else ("deal", "change")))
                    commands = tuple(text for text in deck.case(kind).commands if text.split()[0] in needed)
                    scenes.append((deck, Case("rounds", kind, commands)))
        for each in self._played(scenes):
            yield from self._checks(*each, trust_laid_out_changes=True)

    def smaller_cases(self, check: Check) -> Iterator[Game]:
        kind, deck = check.case
        return ((kind, shorter) for shorter in shorter_decks(deck, check.question.round))

    def describe(self, check: Check) -> Finding:
        if check.question is None:
            return narrow_spread(check)
        turns, index, aspect = check.detail.context
        return finding_of(turns[: index + 1], aspect, self.rules)

    def deck(self, check: Check) -> DrawDeck:
        if check.question is None:
            return DrawDeck(format=1, rounds=(DrawRound(change=(0, 1, 2)),) * 3)
        deck: DrawDeck = check.case[1]
        return replace(deck, about="", rules={}, rounds=deck.rounds[: check.question.round + 1])

    def replay(self, deck: DrawDeck) -> Replay:
        ((_, case, turns),) = self._played([(deck, deck.case("deck"))])
        observed = [
            line(turn.call, turn.after) if turn.after else self.caller.fault_line(case, as_written(turn.call))
            for turn in turns
        ]
        narrow = [each for each in self._too_few_cards if any(_cards_dealt(each.function, turns))]
        observed += (narrow_spread(each).summary for each in narrow)
        expected = (line_asked_for(turn, self.rules) for turn in turns)
        label = msg("Each call, from the state that your code left")
        wrong = wrong_in(self._checks(deck, case, turns, trust_laid_out_changes=False))
        diff = Diff(label, joined(expected), joined(observed))
        return Replay(diff, [*map(self._attributed, wrong), *narrow])

    def _played(self, planned: Sequence[tuple[DrawDeck, Case]]) -> list[Played]:
        runs = self.caller.run([case for _, case in planned])
        return [
            (deck, case, list(walk(deck, calls))) for (deck, case), calls in zip(planned, runs, strict=True)
        ]

    def _checks(
        self, deck: DrawDeck, case: Case, turns: list[DrawTurn], trust_laid_out_changes: bool
    ) -> Iterator[Check]:
        misjudged: set[str] = set()  # by `check`, in this round
        for index, turn in enumerate(turns):
            function = turn.call.function.rpartition(".")[2]
            if function in ("deal", "lay"):
                misjudged = set()
            # A program may keep a shuffled deck of its own, which laid-out hands contradict.
            if function == "change" and deck.rounds[turn.round].user and not trust_laid_out_changes:
                continue
            for aspect in aspects(turn, self.rules):
                yield self.check(
                    aspect.rests_on,
                    aspect.complaint is None,
                    Called(as_written(turn.call), case, (turns, index, aspect)),
                    case=(case.group, deck),
                    question=turn,
                    expected=aspect.expected,
                    observed=_observed_answer(turn),
                    situation=_situation(turn) or case.group,
                    function=function,
                    size=(index, len(aspect.rests_on) + len(turn.call.arguments)),
                    follows_from=misjudged if function == "judge" else (),
                    derails=turn.after is None or "deal.hands" in aspect.rests_on,
                )
                if function == "check" and aspect.complaint:
                    misjudged = misjudged | aspect.rests_on

    def _spread(self, played: Sequence[Played]) -> Iterator[Check]:
        for function, spreads in SPREADS.items():
            counts = [list(_cards_dealt(function, turns)) for _, _, turns in played]
            seen = {card for cards in counts for card in cards}
            # Games that the fixed clock made alike count once.
            count = sum(map(len, set(map(tuple, counts))))
            if needed := next((needed for least, needed in spreads if count >= least), None):
                cards = frozenset(seen)
                right = len(cards) >= needed
                yield Check("cards.random", right, expected=cards, observed=(count, cards), function=function)


def _without_lucky_draws(checks: list[Check]) -> list[Check]:
    """If cards come twice, a call that found no marks to go by avoided that by luck alone."""
    if all(check.right for check in checks if check.item == "cards.unused"):
        return checks
    unmarked = {id(check.question) for check in checks if check.item == "cards.marked" and not check.right}
    return [
        check
        for check in checks
        if not (check.right and check.item == "cards.unused" and id(check.question) in unmarked)
    ]


def _stuck_places(checks: Iterable[Check]) -> set[int]:
    """A card that stays may have been drawn again, but not at one place in every exchange."""
    exchanges = [check.question for check in checks if check.item == "change.chosen"]
    chosen = Counter(place for turn in exchanges for place in turn.call.arguments)
    kept = Counter(place for turn in exchanges for place in places_kept(turn))
    return {place for place in kept if kept[place] == chosen[place] >= LEAST_EXCHANGES}


def _checked_first(turn: DrawTurn) -> DrawDeck:
    assert turn.dealt
    return DrawDeck(format=1, rounds=(DrawRound(names_of(turn.dealt.dealer), names_of(turn.dealt.user)),))


def _situation(turn: DrawTurn) -> Hashable:
    seat = turn.call.function.removesuffix(".check")
    return hand_situation(getattr(turn.dealt, seat)) if seat in SEATS else turn.call.arguments


def _observed_answer(turn: DrawTurn) -> object:
    if turn.after is None:
        return None
    seat = turn.call.function.removesuffix(".check")
    return getattr(turn.after, f"{seat}_value" if seat in SEATS else "money" if seat == "pay" else "answer")


def _cards_dealt(function: str, turns: Sequence[DrawTurn]) -> Iterator[int]:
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
