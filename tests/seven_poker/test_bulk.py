"""The bulk pass changes nothing: with it or without, the judge finds the same failures and passes."""

import sys
from dataclasses import replace
from functools import cache
from random import Random
from unittest.mock import patch

import numpy as np
import pytest
import yaml

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.bulk import cards
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.codes import ALL_CODES, condition_of, decode
from grader.assignments.seven_poker.judge import games as judging
from grader.assignments.seven_poker.judge.checks import CheckLog
from grader.assignments.seven_poker.judge.showdown import strength
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.runner import DriverRunner
from grader.assignments.seven_poker.thorough import hand_classes
from grader.assignments.seven_poker.trace import FIELDS
from reference.cards import FULL_DECK, RANK_NAMES
from reference.seven_poker.hands import Combination
from reference.seven_poker.rules import LAST_SET, Rules
from tests import corpus
from tests.seven_poker.variants import OPEN_CHOICES, RULINGS, sources

SAMPLES = corpus.solutions("seven_poker") | corpus.mistakes("seven_poker")
# The usual rulings, and two sets that between them change each, with other open choices.
VARIANTS = {
    "usual": ([], [*OPEN_CHOICES["strategy"][3]]),
    "most": ([each for each in RULINGS if "leader" not in each], OPEN_CHOICES["order held"][1]),
    "once": (["leader_chosen: once"], [*OPEN_CHOICES["first stake"][1], *OPEN_CHOICES["straight's suit"][1]]),
}


def judged(games, rules, fewest, **settings):
    guided = settings.pop("guided", False)
    judge = judging.GamesJudge(rules, OutputReader(rules), **settings)
    with patch.object(judging, "FEWEST_IN_BULK", fewest):
        found = judge(games, guided)
    log = found.log
    return {
        "choices": (found.choices, judge.witness, log.chose_a_leader),
        "failures": (log.failures, found.failures),
        "passes": dict(log.passes),
        "answers": {item: given if len(given) < 2 else "several" for item, given in log.answers.items()},
        "evaluator": (found.broken_members, found.misjudged, found.misjudged_tables),
        "ratings": found.ratings,
        "showdowns": found.showdowns,
    }


def agreed(games, rules, **settings):
    in_bulk, by_steps = (judged(games, rules, fewest, **settings) for fewest in (1, sys.maxsize))
    for part in by_steps:
        assert in_bulk[part] == by_steps[part], part
    return by_steps["failures"][1]


def played(grader, language, files, plan):
    with grader.built(grader.assignment, language, files) as (_, job):
        return DriverRunner(job, grader.assignment.rules).play(plan) if job else []


@pytest.fixture(scope="module")
def variant(grader_for, tmp_path_factory):
    @cache
    def games_of(name):
        rulings, choices = VARIANTS[name]
        rubric = {"format": 1, "extends": "seven_poker", "rules": yaml.safe_load("\n".join(rulings)) or {}}
        (path := tmp_path_factory.mktemp(name) / "course.yaml").write_text(yaml.safe_dump(rubric))
        grader = grader_for(str(path) if rulings else "seven_poker")
        files = sources(*choices, *(edit for ruling in rulings for edit in RULINGS[ruling]))
        rules = grader.assignment.rules
        return played(grader, "cpp", files, games_for("public", rules)[:12]), rules

    return games_of


@pytest.mark.parametrize("rules", [Rules(), Rules(ace_low_straight=True, second_pair_decides=False)])
@pytest.mark.parametrize("largest", [5, pytest.param(7, marks=pytest.mark.slow)])
def test_the_evaluator_agrees_with_the_reference(rules, largest):
    random = Random(0)
    hands = [hand for size in range(1, largest + 1) for hand in hand_classes(size, random)]
    hands += (hand for series in games_for("public", rules)[:20] for case in series for hand in case.hands)
    sets = cards.set_of(np.array([int.from_bytes(bytes([len(hand)]) + hand, "little") for hand in hands]))
    conditions = cards.evaluate(sets, rules)
    for found, expected in (
        (conditions, [condition_of(hand, rules.ace_low_straight) for hand in hands]),
        (cards.showdown_strength(conditions, sets, rules), [strength(hand, rules) for hand in hands]),
    ):
        assert [tuple(each.to_bytes(4, "big")) for each in found.tolist()] == expected


@pytest.mark.parametrize("name", VARIANTS)
def test_right_games_are_proved_so(name, variant):
    games, rules = variant(name)
    assert agreed(games, rules) == []
    left = judging.games_left(games, rules, OutputReader(rules), CheckLog())
    sections = (left.deals(False), left.showdowns(), left.money(), left.course_calls(), left.tables())
    assert max(map(len, (*sections, left.results(())))) < 25
    assert len(left.ratings(name == "once")) < 45


@pytest.mark.parametrize(("name", "other"), [("usual", "most"), ("most", "once"), ("once", "usual")])
def test_games_played_under_other_rulings_fail_alike(name, other, variant):
    rules = variant(other)[1]
    games = [replace(game, rules=rules) for game in variant(name)[0]]
    assert agreed(games, rules, guided=name == "once", harmless_aid=wire.REVIVED * (name == "usual"))


def damaged(game, random):
    """One byte is changed, in one step or from that step on, to a value that `read_trace` lets through."""
    records = bytearray(game.records)
    name = random.choice([*FIELDS, "ending", "ending", "notes"])
    span = range(FIELDS[name].start, FIELDS[name].stop)
    place = random.choice(random.choice([span, span[:4]]))
    first = random.choice([random.randrange(game.length), game.length - 2, game.length - 1])
    if name == "kind":
        first = random.randrange(1, game.length)
    old = records[first * wire.RECORD.size + place]
    new = random.choice([0, 1, 2, 255, old - 1, old + 1, old ^ 8, random.choice(ALL_CODES)])
    new %= {"kind": wire.START, "set": LAST_SET + 1, "ending": wire.OUT_OF_MEMORY + 1}.get(name, 256)
    for index in range(first, random.choice([first + 1, game.length])):
        records[index * wire.RECORD.size + place] = new
    steps = replace(game, records=memoryview(records)).steps
    events = [index for index, step in enumerate(steps) if step.notes or step.ending]
    return replace(game, records=memoryview(records), events=events)


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 20))])
def test_damaged_games_fail_alike(name, seed, variant):
    (games, rules), random = variant(name), Random(seed)
    assert agreed([damaged(game, random) for game in games * 2], rules)


def reprinted(game, print_step):
    records, text = bytearray(game.records), b""
    for index, step in enumerate(game.steps):
        printed = print_step(game, step, game.steps[index - 1])
        start = index * wire.RECORD.size + FIELDS["text_size"].start
        records[start : start + 2] = len(printed).to_bytes(2, "little")
        text += printed
    return replace(game, records=memoryview(records), text=text)


def printer(random):
    """Prints in one student's manner, with a slip now and then."""
    pick = random.choice
    suits = pick(["C H D S", "♣ ♥ ◆ ♠", "Clover Heart Diamond Spade", "클로버 하트 다이아 스페이드"]).split()
    spellings = ["{s}{r}", "{r}{s}", "{s} {r}", "{r} {s}", "[{s}-{r}]", "\033[31m{s}{r}\033[0m"]
    usual, between, encoding = pick(spellings), pick([" ", ", ", "\n"]), pick(["utf-8", "cp949"])
    head = pick(["Player {}: ", "P{} holds ", "{}번 플레이어 - "])
    tail = pick(["\n", " ({name})\n", "\nPlayer {seat} has {name}\n", " ({name}, {top})\n"])
    remark = pick(["", "Bank: {bank}\n", "You drew {last}\n", "Set {set}\n"])
    others = ["Player 1 is dead\n", "Player 2 wins\n", "Burnt: S3\n", "Player 7: H4\n", "\0", "-" * 17_000]

    def slip(right, *wrong):
        return pick(wrong) if random.random() < 0.02 else right

    def listed(hand):
        spelling = slip(usual, *spellings)
        return between.join(spelling.format(s=suits[suit - 1], r=RANK_NAMES[rank]) for rank, suit in hand)

    def row(game, seat, codes):
        hand, seat = decode(codes), slip(seat, 0, 1, 2, 3)
        name = slip(Combination(game.condition_of(codes).name), *Combination).label
        shown = slip(hand, hand[1:], hand + hand[:1], (*hand[1:], pick(FULL_DECK)), (*hand, pick(FULL_DECK)))
        return head.format(seat) + listed(shown) + tail.format(seat=seat, name=name, top=listed([max(hand)]))

    def text_of(game, step, before):
        if step.kind == wire.SHOW_TABLE:
            return row(game, 0, step.face_up)
        if step.kind == wire.DRAW:
            last = listed(decode(slip(step.face_up[-1:], step.hand, step.hand_1)))
            return remark.format(bank=step.bank, set=step.set, last=last)
        if step.kind != wire.SHOW_RESULT:
            return ""
        winner = max(before.living, key=lambda seat: strength(before.hands[seat], game.rules))
        name = slip(Combination(game.condition_of(before.hands[winner]).name), *Combination).label
        seats = slip(before.living, before.living[::-1], before.living[1:], range(4))
        rows = "".join(row(game, seat, before.hands[seat]) for seat in seats)
        return f"{rows}Winner: Player {slip(winner, 0, 1, 2, 3)} ({name})\n"

    return lambda *step: (text_of(*step) + slip("", *others)).encode(encoding)


@pytest.mark.parametrize(
    "seed", [*range(8), *(pytest.param(n, marks=pytest.mark.slow) for n in range(8, 50))]
)
def test_printouts_of_any_style_fail_alike(seed, variant):
    (games, rules), print_step = variant("usual"), printer(Random(seed))
    failures = agreed([reprinted(game, print_step) for game in games], rules)
    assert 0 < len({failure.game for failure in failures}) < len(games)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.slow if number % 32 else pytest.mark.long)
        for number, name in enumerate(SAMPLES)
    ],
)
def test_every_step_of_a_sample_is_judged_alike(name, grader_for):
    grader = grader_for()
    submission, rules = SAMPLES[name].opened_by(grader), grader.assignment.rules
    if games := played(grader, submission.language, submission.sources, games_for("public", rules)):
        agreed(games, rules)
    else:
        assert corpus.recorded("seven_poker")[name]["score"] in (0, None)
