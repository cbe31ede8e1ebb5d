"""What the game prints. Lines that start with `#` are notes on what it doesn't print."""

from collections.abc import Iterable, Iterator, Sequence

from reference.cards import RANK_NAMES, SUIT_LETTERS, Card, format_cards
from reference.seven_poker.game import Game, Round
from reference.seven_poker.hands import COMPARED_FIELDS, Combination, Condition, evaluate
from reference.seven_poker.rules import SEATS, Rules


def table_line(seat: int, cards: Iterable[Card]) -> str:
    return f"Player {seat} table: {format_cards(cards)}"


def cards_line(seat: int, cards: Iterable[Card]) -> str:
    return f"Player {seat} cards: {format_cards(cards)}"


def winner_line(seat: int, combination: int) -> str:
    return f"Winner: Player {seat} ({Combination(combination).label})"


def money_line(money: Sequence[int]) -> str:
    return "Money: " + ", ".join(f"Player {seat} {money[seat]}" for seat in SEATS)


def describe(condition: Condition) -> str:
    """The fields that count, as in `Two Pair, num 9, shape S, pair 3`."""
    values = {
        "num": RANK_NAMES.get(condition.num, condition.num),
        "shape": SUIT_LETTERS[condition.shape],
        "pair": RANK_NAMES.get(condition.pair),
    }
    fields = [f"{field} {values[field]}" for field in COMPARED_FIELDS[condition.name][1:]]
    return ", ".join([Combination(condition.name).label, *fields])


def transcript(games: Sequence[Game]) -> str:
    lines: list[str] = []
    for number, game in enumerate(games, 1):
        if len(games) > 1:
            lines.append(f"=== Game {number} ===")
        for played in game.rounds:
            lines += _round_lines(played, game.rules)
        lines += _result_lines(game)
    if len(games) > 1:
        lines.append(f"Richest: Player {max(SEATS, key=games[-1].money.__getitem__)}")
    return "\n".join(lines) + "\n"


def _round_lines(played: Round, rules: Rules) -> Iterator[str]:
    yield f"--- Set {played.set_number} ---" if played.set_number else "--- First cards ---"
    yield "# dealt: " + ", ".join(
        f"{card} to {seat}" if seat in played.tables else f"{card} burnt" for seat, card in played.dealt
    )
    for seat, cards in played.tables.items():
        yield table_line(seat, cards)
        yield f"#   {describe(evaluate(cards, rules.ace_low_straight))}"
    if played.set_number:
        stake = rules.stake(played.set_number)
        yield "# " + ", ".join(
            f"{seat} dies" if seat in played.died else f"{seat} pays {stake}" for seat in played.tables
        )


def _result_lines(game: Game) -> Iterator[str]:
    ace_low = game.rules.ace_low_straight
    yield "--- Result ---"
    for seat, cards in game.hands.items():
        yield cards_line(seat, cards)
        yield f"#   {describe(evaluate(cards, ace_low))}"
    yield winner_line(game.winner, evaluate(game.hands[game.winner], ace_low).name)
    yield f"# {game.winner} takes {game.bank}"
    yield money_line(game.money)
