"""The student's files with the course's real `main`, `game` and AI: nothing is repaired or survived."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from grader.assignments.seven_poker.cases.case import EVERY_VALUE
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.codes import CARDS, described, encode, names
from grader.assignments.seven_poker.decks import DeckGame
from grader.assignments.seven_poker.explain import shuffle_notes
from grader.assignments.seven_poker.judge.shuffle import DECKS_TO_LEARN_FROM, learn_shuffle
from grader.assignments.seven_poker.output.tokens import decode
from grader.assignments.seven_poker.runner import DriverRunner
from grader.judging.assignment import CourseProgram, Job
from grader.judging.course_program import how_it_ended, run_course_program
from grader.judging.kits import KitWriter
from grader.languages.base import Driver
from grader.model.findings import Diff
from grader.model.messages import Message, Text, joined, msg
from reference.cards import FULL_DECK, Card
from reference.seven_poker.dealing import DECK_SIZE, card_for, values_kept
from reference.seven_poker.game import Game, Plan, play, play_series
from reference.seven_poker.hands import Condition, evaluate
from reference.seven_poker.rules import USER, Rules
from reference.seven_poker.transcript import transcript

MOST_LINES = 3000
_RAND_SPAN = (2**31 - 1) // DECK_SIZE
_ONE_UNIT = "deckgrader_course.cpp"
_COURSE_FILES = {
    "cpp": ("course.h", "game.cpp", "ai.cpp", "lookup.h"),
    "python": ("game.py", "course.py", "lookup.py"),
}
# The lines of the kit's game file beside which `kit/observer/` is called, to script `rand` and to print.
_OBSERVED = {
    "cpp": {
        "#include <iostream>\n": '{line}#include "observer.h"\n',
        "    poker.shuffle_deck();\n": "observer::script_rand();\n{line}observer::deck(poker);\n",
        "    poker.show_table_AI(ai);\n": "{line}observer::tables(user, ai);\n",
        "    in_show_result = false;\n": "{line}observer::mine(user);\n",
    },
    "python": {
        "import io\n": "{line}import observer\n",
        "    poker.shuffle_deck()\n": "    observer.script_rand()\n{line}    observer.deck(poker)\n",
        "    poker.show_table_AI(ai)\n": "{line}    observer.tables(user, ai)\n",
        "    Player_AI._in_show_result = False\n": "{line}    observer.mine(user)\n",
    },
}
_NOTE = re.compile(r"(.*?)#observer (deck|table|mine)((?: -?\d{1,10})*)")


def course_program(writer: KitWriter, language: str, main: str = "main") -> CourseProgram:
    main += ".cpp" if language == "cpp" else ".py"
    files = writer.files(language, (main, *_COURSE_FILES[language]))
    if language == "cpp":  # as one unit, which reads the headers once
        files[_ONE_UNIT] = "".join(f'#include "{name}"\n' for name in files if name.endswith(".cpp"))
        driver = Driver(bound=files, vector_element="Card")
    else:
        driver = Driver(shared=files, entry=main)
    return CourseProgram(driver, last_line=b"Money: Player 0 ")


def play_real(games: Sequence[DeckGame], job: Job[Any], rules: Rules, writer: KitWriter) -> Diff:
    """One game with `main`, or a series with `main_iter`, beside the reference's play of the same cards."""
    language, (early, cards) = job.language.name, _shuffle_of(job, rules)
    scripts = [_values_for(game, cards, rules) for game in games]
    driver = course_program(writer, language, "main" if len(games) == 1 else "main_iter").driver
    raw = [_raw(bytes(early) + values + EVERY_VALUE) for values in scripts]
    files = _observed({**driver.files, **writer.files(f"observer/{language}", scripts=raw)}, language)
    driver = Driver(bound=files) if language == "cpp" else Driver(shared=files, entry=driver.entry)
    printed, ending = run_once(job, driver, str(len(games)))
    decks = [[cards[value] for value in values_kept(values, rules)] for values in scripts]
    played = play_series((Plan(tuple(reversed(deck))) for deck in decks), rules)
    observed = [*_with_notes(printed, iter(scripts)), *ending]
    return beside(list(_reference(played, scripts, decks)), observed)


def run_once(job: Job[Any], driver: Driver, *arguments: str, **env: str) -> tuple[list[str], list[Text]]:
    """The lines that it printed, and those that say how it ended, if not well."""
    with run_course_program(job, driver) as run:
        outcome = run(*arguments, **env)
    lines = decode(outcome.stdout).splitlines()
    ending = how_it_ended(outcome, job)
    return [line[:600] for line in lines[:MOST_LINES]], [joined(["# ", ending], "")] if ending else []


def beside(expected: Sequence[Text], observed: Sequence[Text]) -> Diff:
    label = msg(
        "The real program beside the reference. Wording, the card shown and the strategy are free, so a "
        "difference need not be a mistake."
    )
    return Diff(label, joined([*expected, ""]), joined([*observed, ""]))


def play_own_kit(game: DeckGame, job: Job[Any], rules: Rules, driver: Driver) -> Diff:
    """A course's own main can't be observed, so only what it prints is shown."""
    early, cards = _shuffle_of(job, rules)
    values = _values_for(game, cards, rules)
    script = " ".join(map(str, _raw(bytes(early) + values + EVERY_VALUE)))
    printed, ending = run_once(job, driver, DECKGRADER_RAND=f"1 {script}")
    deck = [cards[value] for value in values_kept(values, rules)]
    reference = transcript([play(Plan(tuple(reversed(deck))), rules)])
    return beside([line for line in reference.splitlines() if not line.startswith("#")], [*printed, *ending])


def _shuffle_of(job: Job[Any], rules: Rules) -> tuple[int, list[Card]]:
    """The student's calls of `rand` before the first card, and their card for each value, if sound."""
    first_games = (series[0] for series in games_for(job.seed, rules)[-DECKS_TO_LEARN_FROM:])
    early, codes = learn_shuffle(DriverRunner(job, rules).play_alone(first_games), rules)
    usual = [card_for(value) for value in range(DECK_SIZE)]
    own = [CARDS[code] for code in codes[:DECK_SIZE] if code in CARDS]
    fit = len(set(own)) == DECK_SIZE and all(a.num == b.num for a, b in zip(own, usual, strict=True))
    return (early, own) if fit else (0, usual)


def _values_for(game: DeckGame, cards: Sequence[Card], rules: Rules) -> bytes:
    """The values that shuffle into a game's deck. The real AIs follow their policy, whatever `dies` says."""
    if game.rand:
        return bytes(game.rand) + EVERY_VALUE
    plan = game.plan(rules)
    rounds = play(Plan(plan.cards, plan.hands), rules).rounds
    order = dict.fromkeys([*plan.cards, *(card for each in rounds for _, card in each.dealt), *FULL_DECK])
    return bytes(map(cards.index, reversed(order)))


def _raw(values: bytes) -> list[int]:
    """As the drivers make them: both `% 52` and scaling by RAND_MAX give the value, and no two are equal."""
    raw = []
    for at, value in enumerate(values):
        middle = value * _RAND_SPAN + _RAND_SPAN // 2
        raw.append(middle - middle % DECK_SIZE + value + DECK_SIZE * values.count(value, 0, at))
    return raw


def _observed(files: Mapping[str, str], language: str) -> dict[str, str]:
    name = "game.cpp" if language == "cpp" else "game.py"
    text = files[name]
    for line, calls in _OBSERVED[language].items():
        text = text.replace(line, calls.format(line=line))
    return {**files, name: text}


def _with_notes(lines: Sequence[str], scripts: Iterator[bytes]) -> Iterator[Text]:
    for line in lines:
        if not (note := _NOTE.fullmatch(line)):
            yield line
            continue
        yield from filter(None, [note[1]])
        numbers = [int(word) for word in note[3].split()]
        if note[2] == "deck":
            pairs = zip(numbers[::2], numbers[1::2], strict=False)
            deck = [str(Card(*pair)) if pair in FULL_DECK else "Card({},{})".format(*pair) for pair in pairs]
            yield from shuffle_notes(next(scripts, b""), deck)
        elif len(numbers) == 1 + len(Condition._fields):
            yield _condition_note(note[2], numbers[0], Condition(*numbers[1:]))


def _condition_note(member: str, seat: int, condition: Condition) -> Message:
    return msg("# `{member}` of seat {seat}: {rating}", member=member, seat=seat, rating=described(condition))


def _reference(
    games: Sequence[Game], scripts: Sequence[bytes], decks: Sequence[Sequence[Card]]
) -> Iterator[Text]:
    """What the real program would print and its observer note. `main_iter` prints only the results."""
    lines = iter(line for line in transcript(games).splitlines() if not line.startswith("#"))
    brief = len(games) > 1

    def printed(count: int, hidden: bool = False) -> list[str]:
        taken = [next(lines) for _ in range(count)]
        return [] if hidden else taken

    for game, values, deck in zip(games, scripts, decks, strict=True):
        ace_low = game.rules.ace_low_straight
        yield from printed(brief)
        for played in game.rounds:
            yield from printed(1, brief)
            if not played.set_number:
                yield from shuffle_notes(values, names(encode(deck)))
            yield from printed(len(played.tables), brief)
            for seat, cards in played.tables.items():
                yield _condition_note("table", seat, evaluate(cards, ace_low))
        yield from printed(1, brief)
        yield from printed(len(game.hands) + 1)
        yield _condition_note("mine", USER, evaluate(game.hands[USER], ace_low))
        yield from printed(1)
    yield from lines
