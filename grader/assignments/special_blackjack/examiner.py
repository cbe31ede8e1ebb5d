"""Plays the games and turns each call into checks."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from grader.assignments.calls.assignment import Called, CallExaminer
from grader.assignments.calls.blackjack import TOTAL_RULES
from grader.assignments.calls.trace import Case
from grader.assignments.special_blackjack.attribution import aspects, item_of
from grader.assignments.special_blackjack.cases import Game, games, shorter_plans
from grader.assignments.special_blackjack.decks import BlackjackDeck, deck_of
from grader.assignments.special_blackjack.explain import finding_of
from grader.assignments.special_blackjack.mistakes import known_mistakes
from grader.assignments.special_blackjack.play import (
    Transition,
    game_case,
    line,
    reference_turns,
    scene_case,
    values,
    walk,
)
from grader.assignments.special_blackjack.slips import inferred_mistakes
from grader.judging.checks import Check, last_of, wrong_in
from grader.judging.examiner import Replay
from grader.judging.misconceptions import Mistake
from grader.model.findings import Diff, Finding
from grader.model.messages import joined, msg
from reference.special_blackjack.game import Move, Plan, play
from reference.special_blackjack.rules import NONE, Effect, Rules, special_array
from reference.special_blackjack.steps import PLAY

MOST_SCENES = 25  # for one item, from one kind of game
AMOUNTS = ("chip", "bet", "saved")


class BlackjackExaminer(CallExaminer[Rules, Game]):
    functions = (
        *("start", "add_bet", "confirm_bet", "deal", "check_blackjack", "hit", "double_down", "stand"),
        *("settle", "play_again", "quit_game", "special_judge", "special_func"),
    )

    def cases(self) -> list[Game]:
        decks = [(f"deck {number}", deck.plan(self.rules)) for number, deck in enumerate(self.job.decks)]
        return [*games(self.rules, self.job.seed, self.caller.times), *decks]

    def judge(self, cases: Sequence[Game]) -> Iterator[Check]:
        return self._played([(plan, game_case(kind, plan)) for kind, plan in cases])

    def misconceptions(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return known_mistakes(self.rules, wrong)

    def infer(self, wrong: Sequence[Check]) -> Iterable[Mistake]:
        return inferred_mistakes(wrong)

    def retry(self, blocked: Collection[str]) -> Iterator[Check]:
        """The calls that the student's own games never reached, each from the reference's state."""
        scenes = []
        taken: Counter[tuple[str, str]] = Counter()
        for kind, plan in self.cases():
            moves = [move for move in play(plan, self.rules) if not move.round]
            for index, turn in enumerate(reference_turns(plan, moves, self.rules)):
                wanted = {last_of(rests_on, self.items) for _, rests_on in aspects(turn)}
                wanted |= {item_of(turn.effect)} if turn.effect else set()
                wanted = {name for name in wanted if name in blocked and taken[name, kind] < MOST_SCENES}
                if wanted and _can_be_laid_out(turn):
                    taken.update((name, kind) for name in wanted)
                    scenes.append((plan, scene_case(plan, _scene(moves[index:]))))
        return self._played(scenes)

    def smaller_cases(self, check: Check) -> Iterator[Game]:
        kind, plan = check.case
        turn, _ = check.question
        return ((kind, shorter) for shorter in shorter_plans(plan, turn.round))

    def describe(self, check: Check) -> Finding:
        _, fields = check.question
        turns, index = check.detail.context
        return finding_of(turns[: index + 1], fields)

    def deck(self, check: Check) -> BlackjackDeck:
        (_, plan), (turns, index) = check.case, check.detail.context
        if all(turn.function != "special_judge" for turn in turns[: index + 1]):
            plan = replace(plan, specials=special_array({}))
        return deck_of(plan, turns[index].round + 1)

    def replay(self, deck: BlackjackDeck) -> Replay:
        plan = deck.plan(self.rules)
        case = game_case("deck", plan)
        turns = list(walk(plan, self.caller.run([case])[0], self.rules))
        observed = (
            line(turn, turn.observed) if turn.observed else self.caller.fault_line(case, turn.call)
            for turn in turns
        )
        expected = (line(turn, turn.corrected()) for turn in turns)
        label = msg("Each call, from the state that your code left")
        diff = Diff(label, joined(expected), joined(observed))
        return Replay(diff, wrong_in(self._checks(plan, case, turns)))

    def _played(self, planned: Sequence[tuple[Plan, Case]]) -> Iterator[Check]:
        for (plan, case), calls in zip(planned, self.caller.run([case for _, case in planned]), strict=True):
            yield from self._checks(plan, case, list(walk(plan, calls, self.rules)))

    def _checks(self, plan: Plan, case: Case, turns: Sequence[Transition]) -> Iterator[Check]:
        miscounted: set[str] = set()  # the items under which the chips have gone wrong so far
        for index, turn in enumerate(turns):
            follows_from = frozenset(miscounted if turn.starts_in_debt else ())
            for fields, rests_on in aspects(turn):
                item = last_of(rests_on, self.items)
                counts = item in TOTAL_RULES
                if not (follows_from or all(turn.agrees(field) for field in fields if field in AMOUNTS)):
                    miscounted.add(item)
                yield self.check(
                    rests_on,
                    all(map(turn.agrees, fields)),
                    Called(turn.call, case, (turns, index)),
                    case=(case.group, plan),
                    question=(turn, fields),
                    expected=_decision(turn, fields) if counts else _answer(turn, fields),
                    lookalike=counts or None,
                    observed=turn.observed and values(turn.observed, fields),
                    function=turn.function,
                    size=(index, len(rests_on)),
                    follows_from=follows_from,
                    derails=not turn.agrees("step") or index == len(turns) - 1 or "special.judge" in rests_on,
                )


def _answer(turn: Transition, fields: Sequence[str]) -> Hashable:
    """Leaving things as they are is one answer, and the one that an empty function gives."""
    if turn.function == "special_judge":
        return turn.expected.answer
    after = values(turn.expected, fields)
    return () if after == values(turn.before, fields) else (turn.before, after)


def _decision(turn: Transition, fields: Sequence[str]) -> Hashable:
    """What the totals decide. Cards that merely differ show nothing of how they are counted."""
    if _answer(turn, fields) == ():
        return ()
    if turn.function == "settle":
        return turn.steps.winner(turn.before)
    return turn.expected.step, len(turn.expected.host) - len(turn.before.host)


def _can_be_laid_out(turn: Transition) -> bool:
    """Not if it depends on what the student's code remembers."""
    before = turn.before
    return (
        not before.shielded
        and before.seen == NONE
        and not (before.has_hit and turn.function == "double_down")
    )


def _scene(moves: Sequence[Move]) -> list[Move]:
    """A shield and a peek show in the moves that follow them."""
    if moves[0].function != "special_func" or moves[0].arguments[0] not in (Effect.SHIELD, Effect.PEEK):
        return [moves[0]]
    rest = takewhile(lambda move: move.before.step == PLAY and move.function != "special_func", moves[1:])
    return [moves[0], *(move for move in rest if move.function in ("hit", "stand"))]
