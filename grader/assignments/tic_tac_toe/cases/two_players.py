"""Scripts for two people at one keyboard: each line, near-misses, full boards and refused entries."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, cycle, zip_longest
from random import Random

from grader.assignments.tic_tac_toe.cases import boards
from grader.assignments.tic_tac_toe.cases.boards import Moves
from grader.assignments.tic_tac_toe.decks import Script, Starter
from reference.tic_tac_toe.rules import Line, Rules

STARTERS: tuple[Starter, Starter] = ("X", "O")
CANDIDATE_GAMES = 300

Planned = tuple[Starter, Moves]


@cache
def scripts(rules: Rules, seed: str, thorough: bool) -> Sequence[Script]:
    """One of each kind in turn, so that a program whose time runs out has met every rule."""
    random = Random(seed)
    wins, full = list(_wins(rules, random, thorough)), list(_full_boards(rules, random))
    if rules.board_size == 3:
        misses = list(_every_triple([*wins, *full], rules, random))
        sweep = (
            [(each, moves) for moves in boards.every_position(rules) for each in STARTERS] if thorough else []
        )
    else:
        misses, sweep = list(_near_misses(rules, random)), []
    kinds = [
        list(_refusals(rules, random, [moves for _, moves in full])),
        *([_script(each, _entries(moves, rules)) for each, moves in games] for games in (wins, full, misses)),
    ]
    mixed = [script for script in chain.from_iterable(zip_longest(*kinds)) if script]
    return [*mixed, *(_script(each, _entries(moves, rules)) for each, moves in sweep)]


def bad_entries(x: int, y: int, rules: Rules) -> list[str]:
    """Those with a good first number have `x`, for a program that then asks again for Y alone."""
    beyond = rules.board_size + 1
    return [
        *("abc", "a b", f"{x} y", f"z {y}"),
        *(f"0 {y}", f"{x} 0", f"{beyond} {y}", f"{x} {beyond}", f"-1 {y}", f"{x} -1", f"{x}00 {y}"),
    ]


def _script(starter: Starter, entries: Sequence[str]) -> Script:
    return Script(format=1, starter=starter, moves=tuple(entries))


def _entries(moves: Moves, rules: Rules) -> list[str]:
    return [rules.entry(cell) for cell in moves]


def _wins(rules: Rules, random: Random, thorough: bool) -> Iterator[Planned]:
    """Each line for both marks, once by the starter and once by the other, ending on different cells."""
    for number, line in enumerate(rules.lines if thorough else _telling_lines(rules, random)):
        for turn, starts in enumerate((True, False)):
            last = line.cells[(number + turn * (rules.line_length // 2)) % rules.line_length]
            cells = [cell for cell in random.sample(line.cells, rules.line_length) if cell != last]
            if moves := boards.holding([*cells, last], starts, rules, random, wins=True):
                yield STARTERS[number % 2], moves
    if rules.line_length < rules.board_size:  # a gap that joins two runs into more than a line
        cells = [cell for cell in range(rules.line_length + 1) if cell != 2]
        if moves := boards.holding([*cells, 2], True, rules, random, wins=True):
            yield "X", moves


def _telling_lines(rules: Rules, random: Random) -> Iterator[Line]:
    """In each direction: those nearest to the corners, where a loop's bounds go wrong, and one more."""
    last = rules.board_size
    for direction in dict.fromkeys(line.direction for line in rules.lines):
        lines = [line for line in rules.lines if line.direction == direction]

        corners = ((1, 1), (last, 1), (1, last), (last, last))
        chosen = {min(lines, key=partial(_distance, corner, rules)) for corner in corners}
        rest = [line for line in lines if line not in chosen]
        yield from sorted([*chosen, *random.sample(rest, min(1, len(rest)))])


def _distance(corner: tuple[int, int], rules: Rules, line: Line) -> int:
    return sum(abs(x - corner[0]) + abs(y - corner[1]) for x, y in map(rules.coordinates, line.cells))


def _full_boards(rules: Rules, random: Random) -> Iterator[Planned]:
    directions = {line.direction: line for line in random.sample(rules.lines, len(rules.lines))}
    wanted = [None, None, *directions.values()]
    for starter, line in zip(cycle(STARTERS), wanted if rules.board_size <= 5 else wanted[1:3]):
        if moves := boards.full_board(rules, random, line):
            yield starter, moves


def _every_triple(planned: list[Planned], rules: Rules, random: Random) -> Iterator[Planned]:
    """Games in which each mark holds any three cells that are no line, so that a mistyped check shows."""
    games = [boards.random_game(rules, random) for _ in range(CANDIDATE_GAMES)]
    games += filter(None, (boards.full_board(rules, random) for _ in range(CANDIDATE_GAMES // 5)))
    offers = {(each, moves): boards.triples_in(moves, each, rules) for moves in games for each in STARTERS}
    seen = {triple for each, moves in planned for triple in boards.triples_in(moves, each, rules)}
    while offers[best := max(offers, key=lambda game: len(offers[game] - seen))] - seen:
        seen |= offers[best]
        yield best


def _near_misses(rules: Rules, random: Random) -> Iterator[Planned]:
    size, length = rules.board_size, rules.line_length
    starters = cycle(STARTERS)
    for step in (1, size, size + 1, size - 1):
        first = size - 1 if step == size - 1 else 0
        run = [first + step * count for count in range(min(size, length + 1))]
        # With a gap, and over the board's edge as an index that is counted on would go.
        start = {1: size - 2, size: size * (size - 2), size + 1: size - 2, size - 1: 1}[step]
        wrapped = [(start + step * count) % size**2 for count in range(length)]
        for cells in (run[:1] + run[2:], wrapped):
            if moves := boards.holding(list(dict.fromkeys(cells)), True, rules, random, wins=False):
                yield next(starters), moves
        yield next(starters), tuple(run[:length])  # a line of both marks


def _refusals(rules: Rules, random: Random, full: list[Moves]) -> Iterator[Script]:
    size, starters = rules.board_size, cycle(STARTERS)
    # Neither of the first marks may lie where an unchecked index lands, or its entry is refused as taken.
    centre, good = rules.cell(2, 2), rules.cell(2, 3)
    for entry in bad_entries(2, 1, rules):
        yield _script(next(starters), [rules.entry(centre), entry, rules.entry(good)])
    for taken in (0, 1):  # one's own mark, and the other's
        x = random.randint(1, size)
        cells = [rules.entry(rules.cell(x, y)) for y in random.sample(range(1, size + 1), 3)]
        yield _script(next(starters), [*cells[:2], cells[taken], cells[2]])
    yield _script(next(starters), ["1 2", "2 1", f"{size + 1} 1", "x y", "2 1", "2 2"])
    # A refusal that is counted as a move shows only when the board fills up.
    for moves in full[:1]:
        entries = _entries(moves, rules)
        for at in range(1, len(moves) - 1):
            same_column = [cell for cell in moves[:at] if cell % size == moves[at] % size]
            if same_column:
                bad = ["a b", f"{size + 1} 1", rules.entry(same_column[0])]
                yield _script(next(starters), [*entries[:at], *bad, *entries[at:]])
                break
