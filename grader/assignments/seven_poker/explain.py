"""Shows a failure as a finding, and a game as text beside what the rules ask of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import EVERY_VALUE, HAND_SIZE, PokerCase
from grader.assignments.seven_poker.cases.situations import RUNS, SUITED
from grader.assignments.seven_poker.codes import (
    NOTHING,
    condition_of,
    decode,
    described,
    encode,
    listed,
    names,
    stored,
    without,
)
from grader.assignments.seven_poker.decks import MOST_RANDOM_VALUES, DeckGame, SevenPokerDeck
from grader.assignments.seven_poker.judge.attribution import Attribution
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.deal import face_up_cards
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.games import GamesJudge
from grader.assignments.seven_poker.judge.hand import is_misrating, rating_of
from grader.assignments.seven_poker.judge.showdown import Showdown, is_wrong_winner
from grader.assignments.seven_poker.output.tokens import decode as decode_text
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.assignments.seven_poker.wire import FUNCTIONS
from grader.languages.base import Crash
from grader.model.findings import Cards, Comparison, Diff, Exhibit, Finding, Listing, Table
from grader.model.messages import Message, Text, joined, msg
from reference.cards import ACE
from reference.seven_poker.hands import LOW_ACE, RUN, Combination
from reference.seven_poker.rules import FIRST_CARDS, SEATS, USER, Rules
from reference.seven_poker.transcript import cards_line, table_line, winner_line

CARDS_SHOWN_OF_DECK = 7
MOST_LINES = 40  # of one call's output
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def finding(failure: Failure, crash: Crash | None, attribution: Attribution) -> Finding:
    judge = attribution.judge
    exhibits: list[Exhibit] = [*_cards(failure, judge.rules)]
    summary = failure.summary
    if failure.fields:
        exhibits.append(Comparison(_moment(failure), failure.fields))
    if is_wrong_winner(failure) and failure.section == "showdown":
        exhibits += _own_ratings(failure, attribution)
    elif failure.item in ("deal.leader", "deal.order") and not is_fault(failure):
        exhibits.append(_tables(failure))
    if is_fault(failure):
        cause = crash.cause if crash else failure.game.detail(failure.index).strip().rpartition("\n")[2]
        if cause and failure.step.ending != wire.HUNG:
            summary = msg("{fault} The cause: {cause}", fault=summary, cause=cause)
        exhibits += _output_so_far(failure)
    elif failure.section in ("output", "series") and not failure.fields:
        exhibits.append(_output_diff(failure, judge.showdown_of(failure.game)))
    if failure.section == "series" and failure.game.earlier:
        number = len(failure.game.series())
        summary = msg("In game {number} of a series: {summary}", number=number, summary=summary)
    if failure.game.case.laid_out:
        summary = msg(
            "{summary} (All seven cards were laid on the table, as the handout allows.)", summary=summary
        )
    elif failure.step.aid & wire.REVIVED:
        summary = msg("{summary} (The user was kept in the game, as the handout allows.)", summary=summary)
    return Finding(summary, tuple(exhibits))


def _cards(failure: Failure, rules: Rules) -> Iterator[Cards]:
    step, before = failure.step, failure.game.steps[failure.index - 1]
    if is_misrating(failure):
        rating = rating_of(failure)
        label = msg("`my_table_cards`") if step.kind == wire.VERIFY_CARDS else msg("`my_cards`")
        yield Cards(label, names(rating.cards), names(making(rating.cards, rules.ace_low_straight)))
        return
    if step.kind in (wire.FIRST_DRAW, wire.DRAW) and not failure.game.case.hands:
        top = before.deck[::-1][:CARDS_SHOWN_OF_DECK]
        yield Cards(msg("The deck, from `back()`"), names(top))
    state = before if step.kind in (wire.SHOW_RESULT, wire.DRAW) else step
    for seat in dict.fromkeys(failure.seats):
        hand, shown = state.hands[seat], face_up_cards(state, seat, rules)
        cards = shown if step.kind == wire.DRAW else hand
        if not decode(cards):
            continue
        caption = described(failure.game.condition_of(cards))
        if seat not in state.living:
            caption = msg("{hand}; has died", hand=caption)
        hidden = b"" if step.kind == wire.SHOW_RESULT else without(cards, shown)
        marked = making(cards, rules.ace_low_straight) if failure.section == "showdown" else b""
        yield Cards(_seat(seat), names(cards), names(marked), names(hidden), caption)


def _own_ratings(failure: Failure, attribution: Attribution) -> Iterator[Table]:
    hands = failure.game.steps[failure.index - 1].hands
    whole = {seat: hands[seat] for seat in failure.seats if len(hands[seat]) == HAND_SIZE}
    rated, _ = attribution.rate(whole.values())
    rows = tuple(
        (_seat(seat), described(failure.game.condition_of(cards)), described(rated[cards]))
        for seat, cards in whole.items()
        if rated.get(cards, NOTHING) != NOTHING
    )
    if rows:
        header = (msg("Seat"), msg("By the rules"), msg("By your code"))
        yield Table(msg("How each hand is rated, when it is dealt to the user"), header, rows)


def _tables(failure: Failure) -> Table:
    before, rules = failure.game.steps[failure.index - 1], failure.game.rules
    rows = []
    for seat in SEATS:
        table = described(stored(before.table_of(seat)))
        table = table if seat in before.living else msg("{hand}; has died", hand=table)
        rows.append((_seat(seat), listed(face_up_cards(before, seat, rules)), table))
    leader = failure.seats[0] if failure.item == "deal.leader" else None
    return Table(
        msg("The tables before `draw`"),
        (msg("Seat"), msg("Face-up cards"), msg("`table`")),
        tuple(rows),
        leader,
    )


def _seat(seat: int) -> Message:
    return msg("Seat {seat}", seat=seat) if seat != USER else msg("Seat 0 (the user)")


def making(hand: bytes, ace_low: bool = False) -> bytes:
    """The cards that make a hand's combination."""
    name, num, shape, pair = condition_of(hand, ace_low)
    cards = [card for card in decode(hand) if name not in SUITED or card.shape == shape]
    held = [card.num for card in cards]
    ranks: Collection[int] = (num, pair)
    if name == Combination.FLUSH:
        ranks = sorted(held)[-RUN:]
    elif name in RUNS:
        ranks = [ACE if rank == LOW_ACE else rank for rank in range(num, num + RUN)]
    elif name == Combination.FULL_HOUSE:
        ranks = (num, max(rank for rank in held if rank != num and held.count(rank) > 1))
    return encode(card for card in cards if card.num in ranks)


def _moment(failure: Failure) -> Message:
    function, set_number = FUNCTIONS.get(failure.step.kind), failure.step.set
    if not function and set_number:
        return msg("Before `show_result`")
    if not function:
        return msg("Before the game")
    if set_number and failure.step.kind != wire.SHOW_RESULT:
        return msg("After `{function}` in set {set}", function=function, set=set_number)
    return msg("After `{function}`", function=function)


def _output_so_far(failure: Failure) -> list[Exhibit]:
    lines = [line for index in range(failure.index + 1) for line in printed_lines(failure.game, index)]
    return [Listing(msg("Printed in this game until then"), "\n".join(lines[-40:]))] if lines else []


def _output_diff(failure: Failure, showdown: Showdown | None) -> Diff:
    wanted, printed = lines_wanted(failure.step, showdown), printed_lines(failure.game, failure.index)
    label = msg("What `{function}` printed", function=FUNCTIONS.get(failure.step.kind, ""))
    return Diff(label, "".join(f"{line}\n" for line in wanted), "".join(f"{line}\n" for line in printed))


def deck_of(failure: Failure | None) -> SevenPokerDeck:
    """The deck that replays a failure. Any game shows one that comes from none."""
    if failure is None:
        return SevenPokerDeck(format=1, games=(DeckGame(rand=(0,)),))
    cases = failure.game.series()
    games = [case.as_deck_game() for case in cases]
    if failure.twin:
        games = [_with_rest(failure.game.case), replace(_with_rest(failure.twin.case), new_series=True)]
    elif failure.step.kind == wire.SHUFFLE_DECK:
        values = cases[-1].values.removesuffix(EVERY_VALUE)
        games[-1] = DeckGame(rand=tuple(values[:MOST_RANDOM_VALUES]) or (0,))
    return SevenPokerDeck(format=1, games=tuple(games))


def _with_rest(case: PokerCase) -> DeckGame:
    return replace(case.as_deck_game(), rest=listed(case.deck[: -FIRST_CARDS * len(SEATS)][::-1]))


def sample_game(games: Sequence[TracedGame], failures: Iterable[Failure]) -> TracedGame:
    """The first that shows the most failed items."""
    failed: dict[TracedGame, set[str]] = defaultdict(set)
    for failure in failures:
        failed[failure.game].add(failure.item)
    return max(failed, key=lambda game: len(failed[game]), default=games[0])


def narrate(
    label: Message, games: Sequence[TracedGame], failures: Iterable[Failure], judge: GamesJudge
) -> Diff:
    """The two sides differ only where a rule is broken, so the student's open choices show no difference."""
    failed: dict[tuple[TracedGame, int], list[Failure]] = defaultdict(list)
    for failure in failures:
        failed[failure.game, failure.index].append(failure)
    expected: list[Text] = []
    observed: list[Text] = []
    for number, game in enumerate(games, 1):
        heading = [msg("=== Game {number} ===", number=number)] if len(games) > 1 else []
        expected += heading
        observed += heading
        for index, step in enumerate(game.steps):
            if step.kind not in FUNCTIONS:
                continue
            own = failed[game, index]
            wanted = printed = printed_lines(game, index)
            if any(failure.section == "output" for failure in own):
                wanted = lines_wanted(step, judge.showdown_of(game))
            notes = list(_notes(game, index, describe_result=not own))
            expected += [*_heading(step), *wanted, *notes, *_values(own, right=True)]
            observed += [*_heading(step), *printed, *notes, *_values(own, right=False)]
            observed += (_note(failure.item, failure.summary) for failure in own)
    return Diff(label, joined([*expected, ""]), joined([*observed, ""]))


def printed_lines(game: TracedGame, index: int) -> list[str]:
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
    return [*lines, winner_line(seat, showdown.game.condition_of(hands[seat]).name)]


def _heading(step: Step) -> Iterator[Message]:
    if step.kind == wire.SHUFFLE_DECK:
        yield msg("--- First cards ---")
    elif step.kind == wire.DRAW:
        yield msg("--- Set {set} ---", set=step.set)
    elif step.kind == wire.SHOW_RESULT:
        yield msg("--- Result ---")


def _note(name: Text, value: Text) -> Message:
    return joined(["# ", name, ": ", value], "")


def _notes(game: TracedGame, index: int, describe_result: bool) -> Iterator[Message]:
    before, step = game.steps[index - 1], game.steps[index]
    if step.kind == wire.SHOW_RESULT:
        for seat in before.living:
            hand = before.hands[seat]
            rating = described(game.condition_of(hand))
            yield msg("# seat {seat} holds {cards}: {rating}", seat=seat, cards=listed(hand), rating=rating)
    if step.kind == wire.SHUFFLE_DECK and not step.ending:
        yield from shuffle_notes(game.case.values, names(step.deck))
    if not describe_result or step.ending:
        return
    if step.kind == wire.FIRST_DRAW:
        yield _note(msg("`my_cards`"), listed(step.hand))
    elif step.kind == wire.DRAW:
        seats = ", ".join(map(str, step.turns))
        yield msg("# dealt to {seats}; `my_cards`: {cards}", seats=seats, cards=listed(step.hand))
    elif step.kind == wire.VERIFY_CARDS:
        yield _note("`table`", described(stored(step.table)))
    elif step.kind == wire.GO_OR_DIE and step.name == wire.DEAD:
        yield msg("# the user dies")
    elif step.kind == wire.GO_OR_DIE:
        yield msg("# the user goes; `money` {money}, `bank` {bank}", money=step.user_money, bank=step.bank)
    elif step.kind == wire.SHOW_RESULT:
        yield _note(msg("money, from seat 0"), ", ".join(map(str, step.money)))


def shuffle_notes(values: bytes, deck: Sequence[str]) -> Iterator[Message]:
    yield _note(msg("`rand` gives"), " ".join(map(str, values[:CARDS_SHOWN_OF_DECK])) + " …")
    yield _note(msg("`deck`, from the front"), " ".join(deck) or "-")


def _values(failures: Iterable[Failure], right: bool) -> Iterator[Message]:
    for failure in failures:
        if is_misrating(failure):
            rating = rating_of(failure)
            member = rating.member.partition(".")[2]
            yield _note(f"`{member}`", described(rating.expected if right else rating.observed))
            continue
        for field in failure.fields:
            yield _note(field.name, field.expected if right and field.wrong else field.observed)
