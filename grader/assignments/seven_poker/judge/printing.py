"""What the student's code prints, against the cards really held and the seat really paid."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.codes import decode, encode, listed, without
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure
from grader.assignments.seven_poker.judge.deal import face_up_cards
from grader.assignments.seven_poker.judge.showdown import Showdown
from grader.assignments.seven_poker.output.reading import OutputReader, Problem
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.model.messages import msg
from reference.seven_poker.rules import SEATS, USER, Rules

TABLE, CARDS, WINNER = "output.table", "output.cards", "output.winner"
# A fixed word may read as a card by chance. Showing hidden cards shows many different ones.
CARDS_THAT_PROVE_A_LEAK = 5


def judge_tables(
    games: Iterable[TracedGame], rules: Rules, reader: OutputReader, trusted: bool, log: CheckLog
) -> None:
    leaks: list[Failure] = []
    leaked: set[int] = set()
    for game in games:
        for index, step in enumerate(game.steps):
            if step.notes & wire.FLOODED and not step.ending:
                item = CARDS if step.kind == wire.SHOW_RESULT else TABLE
                log.failed(Failure(item, game, index, msg("Far more is printed than a game calls for.")))
            elif step.kind == wire.SHOW_TABLE and not step.ending and step.name != wire.DEAD:
                _judge_table(game, index, step, reader, trusted, log)
            elif step.text_size and step.kind != wire.SHOW_RESULT and not step.ending:
                shown = encode(sorted(reader.cards_in(game.printed(index))))
                if shown and (hidden := _hidden_among(shown, step, rules)):
                    leaked.update(hidden)
                    summary = msg("Cards that are face down are printed: {cards}.", cards=listed(hidden[:7]))
                    leaks.append(Failure(TABLE, game, index, summary))
    if len(leaked) >= CARDS_THAT_PROVE_A_LEAK:
        log.failures += leaks


def _judge_table(
    game: TracedGame, index: int, step: Step, reader: OutputReader, trusted: bool, log: CheckLog
) -> None:
    if step.notes & wire.CHANGED_CARDS:
        log.failed(
            Failure(TABLE, game, index, msg("`show_table` changes which cards the user holds or shows."))
        )
        return
    hidden = decode(without(step.hand, step.face_up))
    if problem := reader.check_table(game.printed(index), decode(step.face_up), hidden, trusted):
        log.failed(
            Failure(TABLE, game, index, problem.message, channel=step.set, unreadable=problem.unreadable)
        )
    else:
        log.passed(TABLE, game, step.aid, step.face_up, step.set)


def _hidden_among(shown: bytes, step: Step, rules: Rules) -> bytes:
    if step.kind == wire.SHUFFLE_DECK:
        return shown
    return without(shown, b"".join(face_up_cards(step, seat, rules) for seat in SEATS))


def judge_results(
    showdowns: Sequence[Showdown],
    reader: OutputReader,
    misjudged: Collection[int],
    trusted: bool,
    log: CheckLog,
) -> None:
    """`misjudged` holds the combinations that the student's evaluator is known to get wrong."""
    misnamed: list[tuple[int, Failure]] = []
    named_rightly: Counter[int] = Counter()
    for game, at, before, winner, _, chosen, _ in showdowns:
        step, hands, living = game.last, before.hands, before.living
        if step.notes & wire.FLOODED or (step.ending and not step.text_size):
            continue
        name = game.condition_of(hands[winner]).name
        combination = name if chosen == winner and name not in misjudged else None
        problems: list[Problem] = reader.check_result(
            game.printed(at),
            {seat: decode(hands[seat]) for seat in living},
            {seat: decode(hands[seat]) for seat in SEATS if seat not in living},
            winner if chosen is None else chosen,
            combination,
            trusted,
        )
        channel = USER in living
        for problem in () if step.ending else problems:  # the fault is charged, and not what it cut short
            item = CARDS if problem.part == "cards" else WINNER
            failure = Failure(item, game, at, problem.message, (), living, channel, problem.unreadable)
            if problem.part == "combination":
                misnamed.append((name, failure))
            elif problem.part != "cards" or chosen is None or chosen in living:
                log.failed(failure)
        parts = {problem.part for problem in problems}
        if "cards" not in parts:
            log.passed(CARDS, game, step.aid, hands[winner], channel)
        if not parts - {"cards"}:
            log.passed(WINNER, game, step.aid, chosen, channel)
            named_rightly[name] += combination is not None
    # Where hands are known to be misjudged, only a name that is never right is a fault of the printing.
    log.failures += [failure for name, failure in misnamed if trusted or not named_rightly[name]]
