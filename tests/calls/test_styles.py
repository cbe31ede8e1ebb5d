"""Ways of writing that the starter does not show, many of them from the published originals."""

import pytest

from tests.calls.samples import edited, item, sample_named
from tests.corpus import lost_items

ON_A_PAGE = """const hands = [[], []];
window.onload = () => alert("ready");
window.addEventListener("load", () => {});
const table = document.getElementById("table");
while (table.firstChild) table.removeChild(table.firstChild);
for (const cell of document.querySelectorAll("td")) cell.remove();
table.innerHTML += `${table.style.width}`;
"""
PAGE_OR_NOT = """let hands = [[], []];
if (typeof document !== "undefined") throw new Error("for the browser only");
"""


@pytest.mark.parametrize("opening", [ON_A_PAGE, PAGE_OR_NOT], ids=["on_a_page", "page_or_not"])
def test_a_script_may_be_written_for_a_browser(opening, grade_sample, needs):
    needs("card_judge", "javascript")
    sample = edited(sample_named("card_judge", "counting"), ("let hands = [[], []];", opening))
    assert lost_items(grade_sample(sample)) == []


def test_java_members_that_the_kit_does_not_read_may_be_private(grade_sample, needs):
    needs("draw_poker", "java")
    edits = ("boolean[] use", "private static boolean[] use"), ("int bet =", "private long bet =")
    assert lost_items(grade_sample(edited(sample_named("draw_poker", "arrays"), *edits))) == []


MADE_BY_THE_DEAL = {
    "arrays": [
        ("Player user = new Player();", "Player user;"),
        ("use = new boolean[52];\n        changed", "use = new boolean[52];\nuser = new Player();\nchanged"),
    ],
    "python": [
        ("        self.usefulValue = 0\n", ""),
        ("self.user = Player()", "self.user = None"),
        ("def deal(self):", "def deal(self):\n        self.user = Player()"),
    ],
}


@pytest.mark.parametrize("name", MADE_BY_THE_DEAL)
def test_members_may_be_made_when_they_are_first_needed(name, grade_sample, needs):
    sample = edited(sample_named("draw_poker", name), *MADE_BY_THE_DEAL[name])
    needs("draw_poker", sample.language)
    assert lost_items(grade_sample(sample)) == []


@pytest.mark.parametrize(
    ("name", "edits"),
    [
        (
            "counting",
            [
                ("const STRONGEST_FIRST", "const suits = [], ranks = [];\nconst STRONGEST_FIRST"),
                ("const [suits, ranks] = suit_num(n);", "suit_num(n);"),
                (
                    "return [cards.map((card) => Math.floor(card / 13)), cards.map((card) => card % 13)];",
                    "for (const card of cards) suits.push(card / 13), ranks.push(card % 13);\n"
                    "return [suits, ranks];",
                ),
                ("const cards = hands[n];", "const cards = hands[n];\nsuits.length = ranks.length = 0;"),
            ],
        ),
        (
            "python",
            [
                ("hands = [[], []]", "hands = [[], []]\nread = [[], []]"),
                (
                    "return [card // 13 for card in hands[n]], [card % 13 for card in hands[n]]",
                    "read[:] = [c / 13 for c in hands[n]], [c % 13 for c in hands[n]]\n    return read",
                ),
                ("zip(*suit_num(n), strict=True)", "zip(*(suit_num(n) and read), strict=True)"),
            ],
        ),
    ],
    ids=["javascript", "python"],
)
def test_a_wrong_suit_num_that_fills_globals_is_charged_once(name, edits, grade_sample, needs):
    sample = edited(sample_named("card_judge", name), *edits)
    needs("card_judge", sample.language)
    assert lost_items(grade_sample(sample)) == ["cards.player"]


def test_a_window_is_left_for_a_person_to_look_at(grade_sample, needs):
    needs("draw_poker", "java")
    edit = ("class Poker3", "class Poker3 extends java.awt.Frame")
    result = grade_sample(edited(sample_named("draw_poker", "arrays"), edit))
    assert [(flag.kind, flag.code) for flag in result.flags] == [("review", "never_loaded")]
    assert "Loading your file crashed" in item(result, "deal.hands").findings[0].summary.say()


def test_poker_hand_may_use_up_the_hand_that_the_game_fills_before_each_call(grade_sample):
    sample = edited(sample_named("card_judge", "python"), ('print("judging", cards)', "hands[n].clear()"))
    assert lost_items(grade_sample(sample)) == []
