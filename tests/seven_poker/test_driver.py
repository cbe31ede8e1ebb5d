"""However a program prints, and whatever it does to the course's objects, the drivers record the same."""

import sys
from dataclasses import replace
from random import Random
from types import ModuleType

import pytest

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.codes import ALL_CODES, decode
from grader.assignments.seven_poker.runner import DriverRunner, driver
from reference.seven_poker.hands import evaluate
from reference.seven_poker.rules import Rules
from tests import corpus
from tests.seven_poker.variants import sources, starting

RULES = Rules()
PLAN = [series[:3] for series in games_for("public", RULES)[:3]]
HEADERS = "\n".join(
    f"#include <{name}>" for name in ("cstdio", "cstdlib", "fcntl.h", "fstream", "sys/wait.h", "unistd.h")
)
IN_A_CHILD = "if (!fork()) {{ {} }} wait(0);".format
# Each prints `abc` and nothing else.
WAYS = {
    "cout and printf": 'cout << "a" << flush; printf("b"); cout << "c";',
    "raw write": 'cout << "a" << flush; write(1, "b", 1); cout << "c";',
    "raw write ahead of the buffer": 'printf("c"); write(1, "ab", 2);',
    "fflush": 'printf("a"); fflush(stdout); dprintf(1, "b"); printf("c");',
    "no buffer": 'setvbuf(stdout, 0, _IONBF, 0); printf("a"); write(1, "b", 1); cout << "c";',
    "out of step with stdio": 'ios::sync_with_stdio(false); cout << "abc";',
    "a child": 'cout << "a" << flush;' + IN_A_CHILD('cout << "b" << flush; _exit(0);') + 'cout << "c";',
    "a child that returns": IN_A_CHILD("return;") + 'cout << "abc";',
    "a child that exits": 'cout << "ab" << flush;' + IN_A_CHILD("exit(0);") + 'cout << "c";',
    "silenced for a while": 'cout << "a" << flush; int saved = dup(1), null = open("/dev/null", O_WRONLY);'
    'dup2(null, 1); cout << "hidden" << flush; dup2(saved, 1); close(saved); close(null); cout << "bc";',
    "late in a series": 'static int calls; cout << "a" << flush;'
    'if (++calls < 8) cout << "b"; else write(1, "b", 1); cout << "c";',
}
CHANGES = {
    "grown": "ai.push_back(ai[0]);",
    "emptied": "ai.clear();",
    "moved": "vector<Player_AI>(ai).swap(ai);",
}
TO_A_FILE = 'freopen("log.txt", "w", stdout);'


def chosen(codes):
    return "".join(f'if (string(getenv("WAY")) == "{name}") {{ {code} }}\n' for name, code in codes.items())


@pytest.fixture(scope="module")
def play(grader_for):
    files = sources(
        ("#include <cstdlib>", HEADERS),
        starting("show_table", chosen({**WAYS, "to a file": TO_A_FILE})),
        starting("go_or_die", chosen(CHANGES)),
    )
    with grader_for().built(grader_for().assignment, "cpp", files) as (_, job):

        def steps(way):
            program = replace(job.program, env={"WAY": way})
            games = DriverRunner(replace(job, program=program), RULES).play(PLAN)
            assert len(games) == sum(map(len, PLAN))
            return [(step, game.printed(index)) for game in games for index, step in enumerate(game.steps)]

        yield steps


def with_text(played, change):
    texts = (change(text) if step.kind == wire.SHOW_TABLE else text for step, text in played)
    return [(step._replace(text_size=len(text)), text) for (step, _), text in zip(played, texts, strict=True)]


@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_print_is_recorded_in_order_under_its_call(play, way):
    assert play(way) == with_text(play("none"), lambda text: b"abc" + text)


def test_what_goes_to_a_file_is_not_taken_for_printed(play):
    assert not any(text for _, text in play("to a file"))


@pytest.mark.parametrize("change", CHANGES)
def test_the_ais_are_found_again_after_their_vector_is_changed(play, change):
    played = [(step._replace(notes=step.notes & ~wire.CHANGED_AI), text) for step, text in play(change)]
    assert played == play("none")


def test_members_of_other_types_are_reached_and_added_ones_copied(play, grader_for):
    files = sources()
    header = files["poker.h"].replace("int money;", "double money;", 1)
    for member, kind in (("bank", "static long long"), ("shape", "short")):
        header = header.replace(f"    int {member};", f"    {kind} {member};", 1)
    header = header.replace("Poker() : bank(0)", "Poker()").replace(
        "    Card() :", "    std::string own;\n    Card() :"
    )
    files = {"poker.h": header, "poker.cpp": files["poker.cpp"] + "long long Poker::bank;\n"}
    with grader_for().built(grader_for().assignment, "cpp", files) as (build, job):
        assert job, build.log.output
        games = DriverRunner(job, RULES).play(PLAN)
    assert [step for game in games for step in game.steps] == [step for step, _ in play("none")]


@pytest.mark.parametrize("ace_low", [False, True])
def test_the_python_drivers_short_cut_rates_cards_as_the_reference_does(ace_low, monkeypatch):
    files = driver("python", ace_low).shared
    for name in ("deckgrader_wire", "deckgrader_lookup", "deckgrader_piles"):
        monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
        exec(files[f"{name}.py"], vars(module))
    module.learn_small_tables()
    chance = Random(1)
    # Few ranks or few suits make the rare combinations common.
    for deck in (ALL_CODES, ALL_CODES[:16] + ALL_CODES[-4:], ALL_CODES[::2]):
        for _ in range(2000):
            cards = bytes(chance.sample(deck, chance.randint(1, 7)))
            assert tuple(module.evaluate(cards)) == evaluate(decode(cards), ace_low)


COUNTS_GAMES = (
    "import tally\n_shuffle = Poker.shuffle_deck\n"
    "Poker.shuffle_deck = lambda self: (tally.games.append(1), print(len(tally.games)), _shuffle(self))\n"
)


@pytest.mark.parametrize(
    "at_import",
    [
        "print('Welcome')",
        "import builtins\nbuiltins.print = lambda *words, plain=print, **named: plain('>', *words, **named)",
        "import os\nassert not hasattr(os, 'seen')\nos.seen = True",
        "import os\nhasattr(os, 'seen') and os._exit(1)\nos.seen = True",
    ],
)
def test_a_port_that_is_imported_again_plays_as_in_a_new_process(grader_for, at_import):
    port = corpus.solutions("seven_poker")["counting_py"].files["poker.py"].decode()
    files = {"poker.py": f"{port}\n{at_import}\n{COUNTS_GAMES}", "tally.py": "games = []\n"}
    plan, grader = [series[:12] for series in games_for("public", RULES)[:10]], grader_for()
    with grader.built(grader.assignment, "python", files) as (_, job):
        runner = DriverRunner(job, RULES)
        together, apart = runner.play(plan), [*runner.play(plan[:5]), *runner.play(plan[5:])]
    assert len(together) == 120
    assert [(game.steps, game.text, len(game.series())) for game in together] == [
        (game.steps, game.text, len(game.series())) for game in apart
    ]
