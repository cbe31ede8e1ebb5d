"""The games that a program is put through: scripts for two players, and ways to play a computer."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import chain, combinations, cycle, islice, product, zip_longest
from random import Random
from typing import TypeVar

from msgspec.structs import replace

from grader.assignments.tic_tac_toe.decks import Script, Starter, rival
from grader.assignments.tic_tac_toe.play.games import AdaptivePlan, Chooser, Exchange, GamePlan, PlayedGame
from reference.tic_tac_toe.game import play, positions
from reference.tic_tac_toe.rules import EMPTY, BoardLine, Rules, free_cells, other, placed

STARTERS: tuple[Starter, Starter] = ("X", "O")
CANDIDATE_GAMES, MOST_SHORTER = 300, 200

Moves = tuple[int, ...]
Planned = tuple[Starter, Moves]


@cache
def two_player_scripts(rules: Rules, seed: str, thorough: bool) -> Sequence[Script]:
    """One of each kind in turn, so that a program whose time runs out has met every rule."""
    random = Random(seed)
    wins, full = list(_wins(rules, random, thorough)), list(_full_boards(rules, random))
    if rules.board_size == 3:
        misses = list(_every_triple([*wins, *full], rules, random))
        sweep = [(each, moves) for moves in every_position(rules) for each in STARTERS] if thorough else []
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
        # A test for a substring of "123" lets these through.
        *((f"12 {y}", f"{x} 23") if rules.board_size < 12 else ()),
    ]


def transposed(script: Script) -> Script:
    """For a program that asks for the row first, so that its refusals keep to one row."""
    return replace(script, moves=tuple(" ".join(reversed(entry.split())) for entry in script.moves))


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
            if moves := holding([*cells, last], starts, rules, random, wins=True):
                yield STARTERS[number % 2], moves
    if rules.line_length < rules.board_size:  # a gap that joins two runs into more than a line
        cells = [cell for cell in range(rules.line_length + 1) if cell != 2]
        if moves := holding([*cells, 2], True, rules, random, wins=True):
            yield "X", moves


def _telling_lines(rules: Rules, random: Random) -> Iterator[BoardLine]:
    """In each direction: those nearest to the corners, where a loop's bounds go wrong, and one more."""
    last = rules.board_size
    for direction in dict.fromkeys(line.direction for line in rules.lines):
        lines = [line for line in rules.lines if line.direction == direction]

        corners = ((1, 1), (last, 1), (1, last), (last, last))
        chosen = {min(lines, key=partial(_distance, corner, rules)) for corner in corners}
        rest = [line for line in lines if line not in chosen]
        yield from sorted([*chosen, *random.sample(rest, min(1, len(rest)))])


def _distance(corner: tuple[int, int], rules: Rules, line: BoardLine) -> int:
    return sum(abs(x - corner[0]) + abs(y - corner[1]) for x, y in map(rules.coordinates, line.cells))


def _full_boards(rules: Rules, random: Random) -> Iterator[Planned]:
    directions = {line.direction: line for line in random.sample(rules.lines, len(rules.lines))}
    wanted = [None, None, *directions.values()]
    for starter, line in zip(cycle(STARTERS), wanted if rules.board_size <= 5 else wanted[1:3]):
        if moves := full_board(rules, random, line):
            yield starter, moves


def _every_triple(planned: list[Planned], rules: Rules, random: Random) -> Iterator[Planned]:
    """Games in which each mark holds any three cells that are no line, so that a mistyped check shows."""
    games = [random_game(rules, random) for _ in range(CANDIDATE_GAMES)]
    games += filter(None, (full_board(rules, random) for _ in range(CANDIDATE_GAMES // 5)))
    offers = {(each, moves): triples_in(moves, each, rules) for moves in games for each in STARTERS}
    seen = {triple for each, moves in planned for triple in triples_in(moves, each, rules)}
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
            if moves := holding(list(dict.fromkeys(cells)), True, rules, random, wins=False):
                yield next(starters), moves
        yield next(starters), tuple(run[:length])  # a line of both marks


def _refusals(rules: Rules, random: Random, full: list[Moves]) -> Iterator[Script]:
    size, starters = rules.board_size, cycle(STARTERS)
    # Neither of the first marks may lie where an unchecked index lands, or its entry is refused as taken.
    centre, good = rules.cell(2, 2), rules.cell(2, 3)
    # Column 0 of the first row lies outside the array, and may look taken. That of the second lies inside.
    for entry in (*bad_entries(2, 1, rules), "0 2"):
        yield _script(next(starters), [rules.entry(centre), entry, rules.entry(good)])
    for taken in (0, 1, 1, 0):  # one's own mark and the other's, for each player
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


GAMES, THOROUGH_GAMES = 36, 360
COMPUTER_STARTERS: tuple[Starter, ...] = ("X", "computer")

# How much a cell is wanted, given how near it is to a line of one's own and to one of the computer's.
Style = Callable[[int, int, int], float]
STYLES: tuple[Style, ...] = (
    lambda own, theirs, full: own - 9 * (theirs == full),  # threatens, and never blocks
    lambda own, theirs, full: 2 * (own == full) + (theirs == full) + own / 99,  # plays to win
    lambda own, theirs, full: theirs - 9 * (own == full),  # plays for a draw
    lambda own, theirs, full: -theirs,  # keeps out of the way
)


def computer_plans(rules: Rules, seed: str, thorough: bool) -> Iterator[GamePlan]:
    for number, starter in zip(range(len(bad_entries(1, 1, rules)) + 2), cycle(COMPUTER_STARTERS)):
        yield AdaptivePlan(starter, _with_refusal(number, rules))
    for number in range(THOROUGH_GAMES if thorough else GAMES):
        style = STYLES[number // 2 % len(STYLES)]
        yield AdaptivePlan(COMPUTER_STARTERS[number % 2], _in_style(style, rules, f"{seed} {number}"))


def alternatives(game: PlayedGame, reached: set[tuple[str, int]], rules: Rules) -> Iterator[GamePlan]:
    """A case for each move from this game's boards that is not in `reached`, which it is added to."""
    reached.update((step.before, step.cell) for step in game.steps if step.cell is not None)
    for index, step in enumerate(game.steps):
        for cell in free_cells(step.after) if not step.result else ():
            if (step.after, cell) not in reached:
                reached.add((step.after, cell))
                yield _script(game.starter, (*game.script(index).moves, rules.entry(cell)))


def _with_refusal(number: int, rules: Rules) -> Chooser:
    def choose(steps: Sequence[Exchange]) -> str | None:
        board = steps[-1].after
        if len(steps) != 2:
            return rules.entry(free_cells(board)[-1]) if len(steps) == 1 else None
        marks = [
            next(cell for cell, held in enumerate(board) if held == mark)
            for mark in sorted({*board} - {EMPTY})
        ]
        entries = [*bad_entries(*rules.coordinates(free_cells(board)[0]), rules), *map(rules.entry, marks)]
        return entries[number % len(entries)]

    return choose


def _in_style(style: Style, rules: Rules, seed: str) -> Chooser:
    def choose(steps: Sequence[Exchange]) -> str:
        board, mark = steps[-1].after, steps[-1].mark
        random = Random(f"{seed} {board}")
        cells = free_cells(board)
        random.shuffle(cells)
        if mark is None:
            return rules.entry(cells[0])

        def wish(cell: int) -> float:
            own, theirs = (_reach(board, cell, each, rules) for each in (mark, other(mark)))
            return style(own, theirs, rules.line_length)

        return rules.entry(max(cells, key=wish))

    return choose


def _reach(board: str, cell: int, mark: str, rules: Rules) -> int:
    """The most marks in a line through `cell` that is still open, if `mark` went there."""
    after = placed(board, cell, mark)
    held = ([after[each] for each in line.cells] for line in rules.lines_through(cell))
    return max((marks.count(mark) for marks in held if other(mark) not in marks), default=0)


MoveT = TypeVar("MoveT")
MOST_TRIES, MOST_SWAPS = 40, 3000


def in_turn(first: Sequence[MoveT], second: Sequence[MoveT]) -> tuple[MoveT, ...]:
    return tuple(cell for cell in chain.from_iterable(zip_longest(first, second)) if cell is not None)


def length_of(moves: Moves, rules: Rules) -> int | None:
    """The number of the move that ends the game."""
    board = rules.empty_board
    for number, cell in enumerate(moves, 1):
        board = placed(board, cell, "X" if number % 2 else "O")
        if rules.ends_game(board, cell):
            return number
    return None


def holding(cells: Sequence[int], starts: bool, rules: Rules, random: Random, *, wins: bool) -> Moves | None:
    """One player takes `cells` in order, and the other keeps out of the way."""
    rest = [cell for cell in range(rules.board_size**2) if cell not in cells]
    for _ in range(MOST_TRIES):
        others = random.sample(rest, min(len(rest), len(cells) - starts))
        moves = in_turn(cells, others) if starts else in_turn(others, cells)
        if len(others) == len(cells) - starts and length_of(moves, rules) == (len(moves) if wins else None):
            return moves
    return None


def full_board(rules: Rules, random: Random, line: BoardLine | None = None) -> Moves | None:
    """A draw, or else a game whose very last move makes `line`. Some boards allow neither."""
    size, kept = rules.board_size**2, line.cells if line else ()
    last_mover = "X" if size % 2 else "O"
    last = random.choice(kept) if kept else None
    cells = random.sample([cell for cell in range(size) if cell not in kept], size - len(kept))
    own = {*kept, *cells[: (size + 1) // 2 - len(kept)]}
    marks = [
        EMPTY if cell == last else last_mover if cell in own else other(last_mover) for cell in range(size)
    ]
    if not _break_lines(marks, cells, rules, random):
        return None
    first, second = (
        [cell for cell in random.sample(range(size), size) if marks[cell] == mark] for mark in "XO"
    )
    return (*in_turn(first, second), *([] if last is None else [last]))


def _break_lines(marks: list[str], movable: Sequence[int], rules: Rules, random: Random) -> bool:
    """Swap marks until no line is left."""

    def whole(lines: Collection[BoardLine]) -> set[BoardLine]:
        return {line for line in lines if all(marks[cell] == marks[line.cells[0]] for cell in line.cells)}

    left = whole(rules.lines)
    for _ in range(MOST_SWAPS):
        if not left:
            break
        one, another = random.choice(random.choice(sorted(left)).cells), random.choice(movable)
        if one not in movable:
            continue
        touched = {*rules.lines_through(one), *rules.lines_through(another)}
        marks[one], marks[another] = marks[another], marks[one]
        after = (left - touched) | whole(touched)
        if len(after) <= len(left):
            left = after
        else:
            marks[one], marks[another] = marks[another], marks[one]
    return not left


def triples_in(moves: Moves, starter: str, rules: Rules) -> set[tuple[str, Moves]]:
    """Each three cells that one mark holds while nobody has won."""
    unfinished = moves[:-1] if length_of(moves, rules) and not _is_draw(moves, rules) else moves
    return {
        (mark, triple)
        for mark, cells in ((starter, unfinished[::2]), (other(starter), unfinished[1::2]))
        for triple in combinations(sorted(cells), 3)
    }


def _is_draw(moves: Moves, rules: Rules) -> bool:
    own = set(moves[-1::-2])
    return not any(own.issuperset(line.cells) for line in rules.lines_through(moves[-1]))


def random_game(rules: Rules, random: Random) -> Moves:
    moves = tuple(random.sample(range(rules.board_size**2), rules.board_size**2))
    return moves[: length_of(moves, rules)]


def every_position(rules: Rules) -> Iterator[Moves]:
    """Games that together pass through every position, each through as many new ones as it can."""
    ends = positions(rules)
    unseen = set(ends)

    def neighbours(board: str, forwards: bool) -> list[tuple[int, str]]:
        x_is_next = board.count("X") == board.count("O")
        if forwards:
            return [(cell, placed(board, cell, "X" if x_is_next else "O")) for cell in free_cells(board)]
        last_mover = "O" if x_is_next else "X"
        earlier = [
            (cell, placed(board, cell, EMPTY)) for cell, mark in enumerate(board) if mark == last_mover
        ]
        return [(cell, each) for cell, each in earlier if ends.get(each) is False]

    def walk(board: str, forwards: bool) -> list[int]:
        cells = []
        while not (forwards and ends[board]) and (steps := neighbours(board, forwards)):
            cell, board = max(steps, key=lambda step: step[1] in unseen)
            unseen.discard(board)
            cells.append(cell)
        return cells

    for board in reversed(ends):
        if board in unseen:
            unseen.discard(board)
            yield (*reversed(walk(board, forwards=False)), *walk(board, forwards=True))


def shorter(script: Script, rules: Rules) -> Iterator[Script]:
    """Those that still end in the same way by the rules, so that no run is wasted."""
    ending = _ending(script, rules)
    return (each for each in islice(_without_some(script), MOST_SHORTER) if _ending(each, rules) == ending)


def _ending(script: Script, rules: Rules) -> object:
    turns = list(play(script.moves, script.starter, rules))
    if not turns or len(turns) < len(script.moves):
        return None
    last = turns[-1]
    lines = rules.completed(last.board, last.meaning) if isinstance(last.meaning, int) else None
    return last.meaning, last.mover, lines


def _without_some(script: Script) -> Iterator[Script]:
    """Without one move of each player, or without one of the starter's, who then goes second."""
    first, second = script.moves[::2], script.moves[1::2]
    for fewer, fewer_replies in product(_less_one(first), _less_one(second)):
        yield replace(script, moves=in_turn(fewer, fewer_replies))
    for fewer in _less_one(first):
        yield replace(script, starter=rival(script.starter), moves=in_turn(second, fewer))


def _less_one(entries: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [entries[:at] + entries[at + 1 :] for at in range(len(entries))]
