from collections import Counter
from random import Random

import pytest

from grader.assignments.seven_poker.cases import schedule
from grader.assignments.seven_poker.cases.schedule import games_for
from grader.assignments.seven_poker.cases.situations import HANDS
from grader.assignments.seven_poker.codes import ALL_CODES, usual_condition
from grader.assignments.seven_poker.judge.header import changed_members
from grader.assignments.seven_poker.thorough import hand_classes
from reference.seven_poker.rules import Rules
from tests.seven_poker.variants import starter

STARTER = starter("cpp", Rules())


@pytest.mark.parametrize("seed", ["public", "비밀"])
def test_every_seed_gives_whole_decks_for_every_situation(seed):
    cases = [case for series in games_for(seed, Rules()) for case in series]
    assert len(cases) >= 2000
    assert all(sorted(case.deck) == sorted(ALL_CODES) for case in cases)
    assert all(len(set(b"".join(case.hands))) in (0, 28) for case in cases)
    built = Counter(
        c.tag
        for c in cases
        if c.tag in HANDS and usual_condition(c.hands[0]).name == HANDS[c.tag].combination
    )
    assert built == {tag: situation.games for tag, situation in HANDS.items()}


def test_five_card_classes_are_all_7462():
    classes = {
        (bytes(sorted(c // 8 for c in hand)), len({c % 8 for c in hand}) == 1)
        for hand in hand_classes(5, Random(0))
    }
    assert len(classes) == 7462


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("    int bank;", "    int round, bank, stakes[4];", 0),
        ("    int bank;", "    int bank = 0;", 0),
        ("    int bank;", "    typedef int Money;\n    Money bank;", 0),
        ("    int bank;", "    int bank;\n    struct Pot { private: long bank; } pot;", 0),
        ("    Player() :", "    int worth() const { long money = 0; return money; }\n    Player() :", 0),
        ("\n};\n\n#endif", "\nprivate:\n    void draw(int seat);\n    int helper;\n};\n\n#endif", 0),
        ("    int bank;", "    long bank;", 1),
        ("private:", "public:", 2),
        ("private:", "private:\n    friend class Poker;", 1),
        ("#define SPADE", "#define private public\n#define SPADE", 1),
    ],
)
def test_the_header_may_grow_but_not_change(old, new, changes):
    assert old in STARTER["poker.h"]
    assert (
        len(list(changed_members(STARTER, {"poker.h": STARTER["poker.h"].replace(old, new, 1)}))) == changes
    )


def test_the_games_come_back_from_the_cache_as_they_were_drawn(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    uncached = schedule.schedule.__wrapped__
    games = schedule.drawn("one", 1, False)
    monkeypatch.setattr(schedule, "drawn", lambda seed, *rulings: games if seed == "one" else [])
    assert uncached("one", 1, False) == games
    assert uncached("other", 1, False) == []
    monkeypatch.delattr(schedule, "drawn")
    assert uncached("one", 1, False) == games
