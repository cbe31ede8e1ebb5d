"""Known misconceptions about what to print, and about what fair play allows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import combination_name, encode, suit_name
from grader.assignments.seven_poker.judge import printing
from grader.assignments.seven_poker.judge.deal import face_up_cards
from grader.assignments.seven_poker.judge.fair_play import (
    ALLOWED,
    COURSE_CALLS,
    COURSE_FUNCTIONS,
    GET_MINE,
    PEEKING,
)
from grader.assignments.seven_poker.judge.games import GamesJudge
from grader.assignments.seven_poker.judge.questions import StepCall
from grader.assignments.seven_poker.mistakes.facts import CallIdea, foretells, in_step
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.model.messages import Message, joined, msg
from reference.cards import ACE, RANK_NAMES, RANKS, SUITS
from reference.seven_poker.rules import SEATS, USER


class _Printouts:
    """What calls printed, beside what they had to."""

    def __init__(self, judge: GamesJudge) -> None:
        self.judge = judge

    def cards(self, call: StepCall) -> bytes:
        return encode(self.judge.reader.read(call.game.printed(call.at))[1])

    def seats(self, call: StepCall) -> list[int | None]:
        layout, _ = self.judge.reader.read(call.game.printed(call.at))
        return list(dict.fromkeys(row.seat for row in layout.rows if not row.describes))

    def announced(self, call: StepCall) -> tuple[int | None, int | None]:
        return self.judge.reader.announced(call.game.printed(call.at))

    def winner(self, call: StepCall) -> int:
        showdown = self.judge.showdown_of(call.game)
        return USER if not showdown else showdown.winner if showdown.chosen is None else showdown.chosen

    def combination(self, call: StepCall, seat: int) -> int:
        return call.game.condition_of(call.before.hands[seat % len(SEATS)]).name

    def shows(self, predict: Callable[[StepCall], Iterable[int]], call: StepCall) -> bool | None:
        return foretells(set(predict(call)), set(_due(call)), set(self.cards(call)))


def about_output(item: str, wrong: Sequence[StepCall], judge: GamesJudge) -> Iterator[CallIdea]:
    printouts = _Printouts(judge)
    kind = wire.SHOW_TABLE if item == printing.TABLE else wire.SHOW_RESULT
    silent = msg("`{function}` prints nothing.", function=FUNCTIONS[kind])
    ideas: list[CallIdea] = [(silent, lambda call: not call.game.printed(call.at).strip())]
    if item == printing.WINNER:
        ideas += _winner(wrong, printouts)
    else:
        ideas += _table(printouts) if item == printing.TABLE else _hands(printouts)
        ideas += ((text, partial(_prints_as, printouts, spell)) for text, spell in _misspellings())
    return in_step(kind, ideas)


def _table(printouts: _Printouts) -> Iterator[CallIdea]:
    def tables(call: StepCall) -> list[bytes]:
        return [step.face_up for step in call.game.steps[: call.at + 1] if step.kind == wire.SHOW_TABLE]

    yield msg("`show_table` prints the hidden cards too."), partial(printouts.shows, lambda c: c.after.hand)
    yield (
        msg("The table is printed as it was at first, and never grows."),
        partial(printouts.shows, lambda c: tables(c)[0]),
    )
    yield (
        msg("Only the newest face-up card is printed."),
        partial(printouts.shows, lambda c: c.after.face_up[-1:]),
    )
    yield (
        msg("The newest face-up card is not printed."),
        partial(printouts.shows, lambda c: c.after.face_up[:-1]),
    )
    yield (
        msg("Each table is added to the text of those before it."),
        lambda c: foretells(sorted(b"".join(tables(c))), sorted(c.after.face_up), sorted(printouts.cards(c))),
    )
    yield msg("The user is printed as Player 1, not Player 0."), lambda c: printouts.seats(c) == [1]


def _misspellings() -> Iterator[tuple[Message, Callable[[int], int]]]:
    def swapped(pair: tuple[int, int], value: int) -> int:
        return sum(pair) - value if value in pair else value

    def with_suits(pair: tuple[int, int], card: int) -> int:
        return card // 8 * 8 + swapped(pair, card % 8)

    def with_ranks(pair: tuple[int, int], card: int) -> int:
        return swapped(pair, card // 8) * 8 + card % 8

    for suits in combinations(SUITS, 2):
        one, other = map(suit_name, suits)
        yield (
            msg("{one} and {other} are printed as each other.", one=one, other=other),
            partial(with_suits, suits),
        )
    for ranks in combinations(RANKS[-5:], 2):
        one, other = (RANK_NAMES[rank] for rank in ranks)
        yield (
            msg("{one} and {other} are printed as each other.", one=one, other=other),
            partial(with_ranks, ranks),
        )
    yield msg("The suits are printed in reverse order."), lambda card: card // 8 * 8 + 5 - card % 8
    yield msg("A 10 is printed as 1."), lambda card: ACE * 8 + card % 8 if card // 8 == 10 else card


def _due(call: StepCall) -> bytes:
    if call.after.kind == wire.SHOW_TABLE:
        return call.after.face_up
    return b"".join(call.before.hands[seat] for seat in call.before.living)


def _prints_as(printouts: _Printouts, spell: Callable[[int], int], call: StepCall) -> bool | None:
    spelt = bytes(map(spell, _due(call)))
    return None if spelt == _due(call) else set(printouts.cards(call)) == set(spelt)


def _hands(printouts: _Printouts) -> Iterator[CallIdea]:
    def of(seats: Callable[[StepCall], Iterable[int]]) -> Callable[[StepCall], bool | None]:
        return partial(
            printouts.shows, lambda call: b"".join(call.before.hands[seat % 4] for seat in seats(call))
        )

    def ais_face_up(call: StepCall) -> bytes:
        before, rules = call.before, printouts.judge.rules
        return b"".join(face_up_cards(before, seat, rules) if seat else before.hand for seat in before.living)

    def labelled(label: Callable[[int], int], call: StepCall) -> bool | None:
        living = call.before.living
        return foretells([*dict.fromkeys(map(label, living))], [*living], printouts.seats(call))

    yield msg("No hand is printed at the result."), of(lambda c: ())
    yield msg("The hands of dead seats are printed too."), of(lambda c: SEATS)
    yield msg("The hands of dead AIs are printed too."), of(lambda c: (*c.before.living, *SEATS[1:]))
    yield msg("The user's hand is printed even after dying."), of(lambda c: (*c.before.living, USER))
    yield msg("The user's hand is left out of the result."), of(lambda c: filter(None, c.before.living))
    yield msg("Only the user's hand is printed at the result."), of(lambda c: {*c.before.living} & {USER})
    yield msg("Only the winner's hand is printed at the result."), of(lambda c: [printouts.winner(c)])
    yield msg("Only the AIs' face-up cards are printed at the result."), partial(printouts.shows, ais_face_up)
    yield (
        msg("An AI is printed under its index in `ai`, not its seat."),
        partial(labelled, lambda s: max(s - 1, 0)),
    )
    yield msg("Seats are printed from 1, not from 0."), partial(labelled, lambda seat: seat + 1)
    yield (
        msg("The hands are printed from seat 3 down."),
        lambda c: foretells([*c.before.living[::-1]], [*c.before.living], printouts.seats(c)),
    )


def _winner(wrong: Sequence[StepCall], printouts: _Printouts) -> Iterator[CallIdea]:
    def names(seat: Callable[[int], int | None], call: StepCall) -> bool | None:
        winner = printouts.winner(call)
        return foretells(seat(winner), winner, printouts.announced(call)[0])

    def best(call: StepCall) -> int:
        return printouts.combination(call, printouts.winner(call))

    def said(call: StepCall) -> int | None:
        return printouts.announced(call)[1]

    yield msg("The winner is never announced."), partial(names, lambda seat: None)
    yield msg("The winner is announced as the next seat up."), partial(names, lambda seat: seat + 1)
    yield (
        msg("A winning AI is announced by its index in `ai`, not its seat."),
        partial(names, lambda s: max(s - 1, 0)),
    )
    yield msg("The winner's combination is never printed."), lambda call: said(call) is None
    yield (
        msg("The user's combination is printed as the winner's."),
        lambda c: foretells(printouts.combination(c, USER), best(c), said(c)),
    )
    results = (call for call in wrong if call.after.kind == wire.SHOW_RESULT)
    misnamed = {best(call): name for call in results if (name := said(call)) not in (None, best(call))}
    if 0 < len(misnamed) <= 2:
        sentences = (
            msg(
                "{right} is printed as {named}.",
                right=combination_name(right),
                named=combination_name(named or 0),
            )
            for right, named in sorted(misnamed.items())
        )
        yield joined(sentences, " "), lambda c: said(c) == misnamed[best(c)] if best(c) in misnamed else None


def about_fair_play(item: str) -> Iterator[CallIdea]:
    def calls(function: int, call: StepCall) -> bool | None:
        return bool(call.after.called & function & ~ALLOWED.get(call.after.kind, 0)) or None

    def changes_an_ai(call: StepCall) -> bool | None:
        paid = call.after.kind != wire.SHOW_RESULT and call.before.money[1:] != call.after.money[1:]
        return bool(call.after.notes & wire.CHANGED_AI or paid) or None

    if item == GET_MINE:
        yield msg("The AIs' hidden cards are looked at before the result."), partial(calls, wire.GET_MINE)
    if item == PEEKING:
        yield msg("The strategy looks at the deck, or at the AIs' hidden cards."), lambda call: True
    if item != COURSE_CALLS:
        return
    yield msg("The course's AI is made to rate the cards."), partial(calls, wire.LOOK_UP)
    yield (
        msg("The course's functions are called on copies of the AIs, or on players made for the purpose."),
        lambda call: bool(call.after.off_seat) or None,
    )
    yield msg("The AIs' cards are turned up before the result."), partial(calls, wire.SHOW_RESULT_AI)
    for function, name in COURSE_FUNCTIONS.items():
        yield (
            msg("`{name}` is called where only the course's main may call it.", name=name),
            partial(calls, function),
        )
    yield msg("An AI's own data is changed, which only the course's functions may do."), changes_an_ai
