"""Shows a failure as a finding, and a game as text beside what the rules ask of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import (
    EVERY_VALUE,
    MOST_RANDOM_VALUES,
    DeckGame,
    SevenPokerDeck,
)
from grader.assignments.seven_poker.cases.situations import RUNS, SUITED
from grader.assignments.seven_poker.codes import condition_of, decode, encode, listed, names, stored, without
from grader.assignments.seven_poker.items import FUNCTIONS
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.deal import face_up_cards
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.hand import is_misrating, rating_of
from grader.assignments.seven_poker.judge.showdown import Showdown
from grader.assignments.seven_poker.output.tokens import decode as decode_text
from grader.assignments.seven_poker.runner import GameRunner
from grader.assignments.seven_poker.trace import PlayedGame, Step
from grader.languages.base import Crash
from grader.model.findings import Cards, Comparison, Diff, Exhibit, Finding, Listing
from grader.model.messages import Message, msg, verbatim
from reference.cards import RANKS, SUITS
from reference.seven_poker.hands import RUN, Combination, Condition
from reference.seven_poker.rules import USER
from reference.seven_poker.transcript import cards_line, describe, money_line, table_line, winner_line

MOST_DEBUGGING_RUNS = 3
CARDS_SHOWN_OF_DECK = 7


@dataclass
class Explainer:
    runner: GameRunner
    debugging_runs: int = 0

    def finding(self, failure: Failure, showdowns: Sequence[Showdown], mistake: Message | None) -> Finding:
        exhibits: list[Exhibit] = [*self._cards(failure)]
        summary, place = failure.summary, None
        if failure.fields:
            exhibits.append(Comparison(_moment(failure), failure.fields))
        if is_fault(failure):
            crash = self._crash(failure)
            cause = crash.cause if crash else failure.game.detail(failure.index).strip().rpartition("\n")[2]
            if cause and failure.step.ending != wire.HUNG:
                summary = msg("{fault} The cause: {cause}", fault=summary, cause=cause)
            if crash:
                place = crash.place
                exhibits.append(Listing(msg("Where it happened"), crash.report))
            exhibits += _output_so_far(failure)
        elif failure.section in ("output", "series") and not failure.fields:
            exhibits += _output_diff(failure, showdowns)
        if failure.section == "series" and failure.game.earlier:
            summary = msg(
                "In game {number} of a series: {summary}", number=len(failure.game.series()), summary=summary
            )
        if failure.step.aid & wire.REVIVED:
            summary = msg(
                "{summary} (The user was kept in the game, as the handout allows.)", summary=summary
            )
        return Finding(summary, tuple(exhibits), mistake, place, _replay(failure))

    def _cards(self, failure: Failure) -> Iterator[Cards]:
        step, before = failure.step, failure.game.steps[failure.index - 1]
        if is_misrating(failure):
            rating = rating_of(failure)
            label = msg("`my_table_cards`") if step.kind == wire.VERIFY_CARDS else msg("`my_cards`")
            yield Cards(label, names(rating.cards), names(making(rating.cards)))
            return
        if step.kind in (wire.FIRST_DRAW, wire.DRAW) and not failure.game.case.hands:
            top = before.deck[::-1][:CARDS_SHOWN_OF_DECK]
            yield Cards(msg("The deck, from `back()`"), names(top))
        state = before if step.kind in (wire.SHOW_RESULT, wire.DRAW) else step
        for seat in dict.fromkeys(failure.seats):
            hand, shown = state.hands[seat], face_up_cards(state, seat, self.runner.rules)
            cards = shown if step.kind == wire.DRAW else hand
            if not decode(cards):
                continue
            label = msg("Seat {seat}", seat=seat) if seat != USER else msg("Seat 0 (the user)")
            caption: Message = verbatim(describe(condition_of(cards)))
            if seat not in state.living:
                caption = msg("{hand}; has died", hand=caption)
            hidden = b"" if step.kind == wire.SHOW_RESULT else without(cards, shown)
            marked = making(cards) if failure.section == "showdown" else b""
            yield Cards(label, names(cards), names(marked), names(hidden), caption)

    def _crash(self, failure: Failure) -> Crash | None:
        """The language's own report. A rebuild for it informs, and never changes the score."""
        job = self.runner.job
        if crash := job.language.read_crash(failure.game.detail(failure.index), job.sources):
            return crash
        if (
            failure.step.ending in (wire.EXITED, wire.OUT_OF_MEMORY)
            or self.debugging_runs >= MOST_DEBUGGING_RUNS
        ):
            return None
        self.debugging_runs += 1
        if not (program := job.debug_build()):
            return None
        history = failure.game.series() if failure.section == "series" else [failure.game.case]
        other_faults = {step.kind for step in failure.game.steps if step.ending} - {failure.step.kind}
        _, outcome = self.runner.run([history], program, sum(1 << kind for kind in other_faults) & 0xFF)
        report = outcome.stderr.decode(errors="replace") if outcome else ""
        return job.language.read_crash(report, job.sources)


def making(hand: bytes) -> bytes:
    """The cards that make a hand's combination."""
    name, num, shape, pair = condition_of(hand)
    cards = [card for card in decode(hand) if name not in SUITED or card.shape == shape]
    held = [card.num for card in cards]
    ranks: Collection[int] = (num, pair)
    if name == Combination.FLUSH:
        ranks = sorted(held)[-RUN:]
    elif name in RUNS:
        ranks = range(num, num + RUN)
    elif name == Combination.FULL_HOUSE:
        ranks = (num, max(rank for rank in held if rank != num and held.count(rank) > 1))
    return encode(card for card in cards if card.num in ranks)


def _moment(failure: Failure) -> Message:
    function, set_number = FUNCTIONS.get(failure.step.kind), failure.step.set
    if not function:
        return msg("Before the game")
    if set_number and failure.step.kind != wire.SHOW_RESULT:
        return msg("After `{function}` in set {set}", function=function, set=set_number)
    return msg("After `{function}`", function=function)


def _output_so_far(failure: Failure) -> list[Exhibit]:
    lines = [line for index in range(failure.index + 1) for line in printed_lines(failure.game, index)]
    return [Listing(msg("Printed in this game until then"), "\n".join(lines[-40:]))] if lines else []


def _output_diff(failure: Failure, showdowns: Sequence[Showdown]) -> list[Exhibit]:
    showdown = next((one for one in showdowns if one.game is failure.game), None)
    wanted, printed = lines_wanted(failure.step, showdown), printed_lines(failure.game, failure.index)
    label = msg("What `{function}` printed", function=FUNCTIONS.get(failure.step.kind, ""))
    return [Diff(label, "".join(f"{line}\n" for line in wanted), "".join(f"{line}\n" for line in printed))]


def _replay(failure: Failure) -> str:
    cases = failure.game.series() if failure.section == "series" else [failure.game.case]
    games = [case.as_deck_game() for case in cases]
    if failure.step.kind == wire.SHUFFLE_DECK:
        values = cases[-1].values.removesuffix(EVERY_VALUE)
        games[-1] = DeckGame(rand=tuple(values[:MOST_RANDOM_VALUES]) or (0,))
    return SevenPokerDeck(format=1, games=tuple(games)).on_one_line()


MOST_LINES = 40  # of one call's output
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def narrate(
    label: Message, games: Sequence[PlayedGame], failures: Iterable[Failure], showdowns: Iterable[Showdown]
) -> Diff:
    """The two sides differ only where a rule is broken, so the student's open choices show no difference."""
    failed: dict[tuple[PlayedGame, int], list[Failure]] = defaultdict(list)
    for failure in failures:
        failed[failure.game, failure.index].append(failure)
    results = {showdown.game: showdown for showdown in showdowns}
    expected: list[str] = []
    observed: list[str] = []
    for number, game in enumerate(games, 1):
        heading = [f"=== Game {number} ==="] if len(games) > 1 else []
        expected += heading
        observed += heading
        for index, step in enumerate(game.steps):
            if step.kind not in FUNCTIONS:
                continue
            own = failed[game, index]
            printed = printed_lines(game, index)
            wanted = printed
            if any(failure.section == "output" for failure in own):
                wanted = lines_wanted(step, results.get(game))
            notes = list(_notes(game.steps[index - 1], step, describe_result=not own))
            expected += [*_heading(step), *wanted, *notes, *_values(own, "expected")]
            observed += [*_heading(step), *printed, *notes, *_values(own, "observed")]
            observed += (f"# {failure.item}: {failure.summary.say()}" for failure in own)
    return Diff(label, "\n".join(expected) + "\n", "\n".join(observed) + "\n")


def printed_lines(game: PlayedGame, index: int) -> list[str]:
    lines = _COLOUR.sub("", decode_text(game.printed(index))).replace("\r\n", "\n").split("\n")
    lines = lines[:-1] if not lines[-1] else lines
    return [line[:300] for line in lines[:MOST_LINES]] + ["…"] * (len(lines) > MOST_LINES)


def lines_wanted(step: Step, showdown: Showdown | None) -> list[str]:
    if step.kind == wire.SHOW_TABLE:
        return [table_line(USER, decode(step.face_up))]
    if step.kind != wire.SHOW_RESULT or not showdown:
        return []
    hands, living = showdown.before.hands, showdown.before.living
    seat = showdown.chosen if showdown.chosen in living and showdown.chosen is not None else showdown.winner
    lines = [cards_line(one, decode(hands[one])) for one in living]
    return [*lines, winner_line(seat, condition_of(hands[seat]).name)]


def _heading(step: Step) -> list[str]:
    headings = {wire.SHUFFLE_DECK: "First cards", wire.DRAW: f"Set {step.set}", wire.SHOW_RESULT: "Result"}
    return [f"--- {headings[step.kind]} ---"] if step.kind in headings else []


def _notes(before: Step, step: Step, describe_result: bool) -> Iterator[str]:
    if step.kind == wire.SHOW_RESULT:
        for seat in before.living:
            hand = before.hands[seat]
            yield f"# seat {seat} holds {listed(hand)}: {_described(condition_of(hand))}"
    if not describe_result or step.ending:
        return
    if step.kind == wire.FIRST_DRAW:
        yield f"# my_cards: {listed(step.hand)}"
    elif step.kind == wire.DRAW:
        yield f"# dealt to {', '.join(map(str, step.turns))}; my_cards: {listed(step.hand)}"
    elif step.kind == wire.VERIFY_CARDS:
        yield f"# table: {_described(stored(step.table))}"
    elif step.kind == wire.GO_OR_DIE:
        yield "# dies" if step.name == wire.DEAD else f"# goes; money {step.user_money}, bank {step.bank}"
    elif step.kind == wire.SHOW_RESULT:
        yield money_line(step.money)


def _described(condition: Condition) -> str:
    if condition.name not in set(Combination):
        return str(tuple(condition))
    num = condition.num if condition.num in RANKS else RANKS[0]
    return describe(
        condition._replace(num=num, shape=condition.shape if condition.shape in SUITS else SUITS[0])
    )


def _values(failures: Iterable[Failure], side: str) -> Iterator[str]:
    for failure in failures:
        for field in failure.fields:
            name = field.name.say().replace("`", "")
            yield f"# {name}: {getattr(field, side) if field.wrong else field.observed}"
