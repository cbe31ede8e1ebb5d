import dataclasses
import hashlib
import random
import shutil
import subprocess
import sys

import pytest

from grader.assignments.seven_poker.output.reading import OutputReader
from grader.judging.assignment import Handout
from grader.languages.registry import BuildBlock
from reference.seven_poker.dealing import card_for
from reference.seven_poker.game import Plan, play_series
from reference.seven_poker.rules import Rules
from reference.seven_poker.transcript import transcript
from tests.corpus import solutions
from tests.seven_poker.variants import RULINGS, kit, starter

HANDOUT = Handout("Seven Poker", BuildBlock(), {"hand.top": 2, "hand.flush": 2.5, "fair_play.calls": 5}, {})
ALTERNATIVES = {
    "used_value": "next_free",
    "face_up_cards": 2,
    "last_card_face_down": True,
    "leader_chosen": "once",
    "dead_seats_burn": True,
    "mine_at_showdown": False,
    "second_pair_decides": False,
    "straight_suit_from": "lowest",
    "ace_low_straight": True,
    "stakes": (50, 50, 300, 1000),
    "exact_output": True,
    "spellings": {"Two Pair": ("Dos Pares",)},
}
SAMPLES = solutions("seven_poker")
STRICT = "CXXFLAGS=-std=c++98 -pedantic-errors -Wall -Werror -D_GLIBCXX_ASSERTIONS"


def write_kit(folder, language, rules, files=()):
    for name, text in kit(language, rules, HANDOUT).items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in files:
        (folder / name).write_bytes(files[name])


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done


def mains(folder, language, *flags):
    """The commands for one game and for a series."""
    if language == "python":
        return [sys.executable, "main.py"], [sys.executable, "main_iter.py"]
    if not (shutil.which("g++") and shutil.which("make")):
        pytest.skip("install g++ and make")
    run(folder, "make", *flags)
    return ["./poker"], ["./poker_iter"]


def test_the_header_is_the_one_that_submissions_were_made_from():
    header = starter("cpp", Rules())["poker.h"].encode()
    assert (
        hashlib.sha256(header).hexdigest()
        == "35dce4a81b7de365fa16f8f035e01da99a59a7d710ef58b5e6ab3de3c0667bd6"
    )


@pytest.mark.parametrize("language", ["cpp", "python"])
def test_the_untouched_skeleton_runs(tmp_path, language):
    write_kit(tmp_path, language, Rules())
    one_game, series = mains(tmp_path, language, STRICT)
    assert b"--- Set 1 ---" in run(tmp_path, *one_game).stdout
    assert run(tmp_path, *series, "2").stdout.endswith(b"Richest: Player 0\n")


# These make the two plainest samples always go, as the reference's user does, and follow the alternatives.
ALWAYS_GO = {"cpp": [("set >= 3 &&", "false &&")], "python": [("set >= 3 and", "False and")]}
OTHER_RULINGS = {
    "cpp": [
        *RULINGS["ace_low_straight: true"],
        *RULINGS["stakes: [50, 50, 300, 1000]"],
        (
            "user.my_table_cards.push_back(card);",
            "if (user.my_cards.size() < 7) user.my_table_cards.push_back(card);",
        ),
        (
            "best_suit(user.my_cards, top)));",
            "best_suit(user.my_cards, top))); Card next;"
            "for (int i = 0; i < 3; i++) { Card c = user.my_cards[i], up = user.my_table_cards[0];"
            "int key = c.num * 5 + c.shape;"
            "if (key != up.num * 5 + up.shape && key > next.num * 5 + next.shape) next = c; }"
            "user.my_table_cards.push_back(next);",
        ),
    ],
    "python": [
        ("range(10, 1, -1)", "range(10, 0, -1)"),
        ("counts[low + length] > 0", "counts[ACE if low + length == 1 else low + length] > 0"),
        ("if card.num == num and", "if card.num % 13 == num % 13 and"),
        ("[0, 100, 200, 400, 800]", "[0, 50, 50, 300, 1000]"),
        ("user.my_table_cards.append(card)", "user.my_table_cards += [card] * (len(user.my_cards) < 7)"),
        (
            "append(Card(top, best_suit(user.my_cards, top)))",
            "extend(sorted(user.my_cards, key=lambda card: (-card.num, -card.shape))[:2])",
        ),
    ],
}
# The seed picks where in the script the values start.
SCRIPTED_RAND = {
    "cpp": """
static const int SCRIPT[] = {%s};
static unsigned position;
extern "C" void srand(unsigned seed) throw() { position = seed; }
extern "C" int rand() throw() { return SCRIPT[position++]; }
""",
    "python": "\nimport sys\nrand = iter([%s][int(sys.argv[-1]):]).__next__\n",
}


OTHER = Rules(face_up_cards=2, last_card_face_down=True, ace_low_straight=True, stakes=(50, 50, 300, 1000))


@pytest.mark.parametrize(
    ("language", "sample", "rules"),
    [
        pytest.param("cpp", "counting", Rules(), marks=pytest.mark.slow),
        ("cpp", "counting", OTHER),
        ("python", "counting_py", Rules()),
        ("python", "counting_py", OTHER),
    ],
)
def test_the_kit_plays_as_the_reference_does(tmp_path, language, sample, rules):
    chance = random.Random(7)
    shuffles = [chance.sample(range(52), 52) for _ in range(100)]
    plans = [Plan(tuple(map(card_for, reversed(values)))) for values in shuffles]
    name = next(iter(starter(language, rules)))
    source = SAMPLES[sample].files[name].decode()
    for old, new in ALWAYS_GO[language] + (OTHER_RULINGS[language] if rules.last_card_face_down else []):
        assert source.count(old) == 1
        source = source.replace(old, new)
    source += SCRIPTED_RAND[language] % ",".join(str(value) for values in shuffles for value in values)
    write_kit(tmp_path, language, rules, {name: source.encode()})
    one_game, series = mains(tmp_path, language)

    def expected(plans, hidden):
        lines = transcript(play_series(plans, rules)).splitlines()
        return [line for line in lines if not line.startswith(("#", *hidden))]

    for game in range(4):
        printed = run(tmp_path, *one_game, str(52 * game)).stdout.decode()
        assert printed.splitlines() == expected([plans[game]], ())
    printed = run(tmp_path, *series, "100", "0").stdout.decode()
    assert printed.splitlines() == expected(plans, ("---", *(f"Player {seat} table" for seat in range(4))))


def is_quick(name):
    return SAMPLES[name].language == "python"


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if is_quick(name) else pytest.mark.slow)
        for name, sample in SAMPLES.items()
        if sample.language in ("cpp", "python")
    ],
)
def test_sample_solutions_play_a_series_in_the_kit(tmp_path, name):
    sample = SAMPLES[name]
    write_kit(tmp_path, sample.language, Rules(), sample.files)
    done = run(tmp_path, *mains(tmp_path, sample.language)[1], "50", "1")
    reader, games = OutputReader(Rules()), done.stdout.split(b"=== Game ")[1:]
    assert len(games) == 50
    for game in games:
        result, money = game.split(b"Money: Player 0 ")
        assert None not in reader.announced(result)
        assert sum(int(purse.split()[-1]) for purse in money.split(b"\n")[0].split(b",")) == 40_000
    assert not done.stderr


def test_an_early_get_mine_is_warned_of(tmp_path):
    source = (
        starter("python", Rules())["poker.py"] + "\nPoker.draw = lambda self, user, ai: ai[0].get_mine()\n"
    )
    write_kit(tmp_path, "python", Rules(), {"poker.py": source.encode()})
    assert b"only while show_result() runs" in run(tmp_path, sys.executable, "main.py").stderr


@pytest.mark.parametrize("locale", ["en", "ko"])
@pytest.mark.parametrize("setting", [field.name for field in dataclasses.fields(Rules)])
def test_the_handout_states_every_ruling(setting, locale):
    def rulings(rules, open_rules):
        text = kit("cpp", rules, dataclasses.replace(HANDOUT, open_rules=open_rules))[f"HANDOUT.{locale}.md"]
        return {line.strip() for line in text.splitlines() if line.strip().startswith("- ")}

    usual, other = rulings(Rules(), {}), rulings(Rules(**{setting: ALTERNATIVES[setting]}), {})
    assert other - usual
    if setting != "spellings":
        assert rulings(Rules(), {setting: (getattr(Rules(), setting), ALTERNATIVES[setting])}) > usual | other


def test_the_kit_follows_the_rubrics_points_and_standard():
    files = kit("cpp", Rules(), dataclasses.replace(HANDOUT, build=BuildBlock(standard="c++11")))
    assert all("-std=c++11" in files[name] for name in ("Makefile", "HANDOUT.en.md", "HANDOUT.ko.md"))
    assert "| Hand | 4.5 | `hand.top` 2, `hand.flush` 2.5 |" in files["HANDOUT.en.md"]
    assert "| 페어플레이 | 5 |" in files["HANDOUT.ko.md"]


@pytest.mark.parametrize("language", ["cpp", "python"])
def test_the_courses_code_names_no_combination_above_top(language):
    files = kit(language, Rules(), HANDOUT)
    for name in files.keys() - starter(language, Rules()).keys() - {"HANDOUT.en.md", "HANDOUT.ko.md"}:
        assert not any(word in files[name].upper() for word in ("STRAIGHT", "TRIPLE", "HOUSE", "_PAIR")), name
