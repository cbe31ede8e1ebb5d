"""The `counting` sample, edited to make other open choices or to follow other rulings."""

import re

from grader.assignments.seven_poker import ASSIGNMENT
from tests import corpus

FACE_UP = "    user.my_table_cards.push_back(Card(top, best_suit(user.my_cards, top)));"
STRATEGY = "set >= 3 && user.mine.name == TOP"
PAY = "    user.money -= STAKES[set];\n    bank += STAKES[set];"
MINE = "    user.mine = evaluate(user.my_cards);\n"
RESULT = "    int winner = -1;\n"
SHUFFLE = "    deck.clear();\n"
VERIFY = "    user.table = evaluate(user.my_table_cards);\n"
TAKE = "            user.my_cards.push_back(card);\n"
TURN_UP = "            user.my_table_cards.push_back(card);\n"
GLOBALS = "const int ACE = 14;\n"
DEAD_TURN = "        if (!alive(user, ai, turn)) continue;"


def kit(language, rules, handout):
    return ASSIGNMENT(ASSIGNMENT.rules_type(**vars(rules))).kit(language, handout)


def starter(language, rules):
    return ASSIGNMENT(ASSIGNMENT.rules_type(**vars(rules))).starter(language)


def source(*edits):
    text = corpus.solutions("seven_poker")["counting"].files["poker.cpp"].decode()
    for old, new in edits:
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def sources(*edits):
    header = corpus.solutions("seven_poker")["counting"].files["poker.h"].decode()
    return {"poker.cpp": source(*edits), "poker.h": header}


def starting(function, code):
    """Puts code at the start of one of the seven functions."""
    head = re.search(rf"void Poker::{function}\(.*", source())[0]
    return (head, f"{head} {code}")


def before(anchor, code):
    return (anchor, f"    {code}\n{anchor}")


def after(anchor, code):
    return (anchor, f"{anchor}\n    {code}\n")


EARLY_CALLS = (
    "srand(rand());",
    "for (int i = 0; i < 100; i++) rand();",
    "for (int i = 0; i < 1000; i++) rand();",
    "for (int i = rand() % 20; i > 0; i--) rand();",
    "static int discarded = rand();",
)

# Each choice is a list of options, and each option a list of edits.
OPEN_CHOICES = {
    "suit": [[], [("r / 13 + 1", "4 - r / 13")], [("r / 13 + 1", "r % 4 + 1")]],
    "scaling": [
        [],
        [("rand() % 52", "int(rand() / (RAND_MAX + 1.0) * 52)")],
        [("rand() % 52", "rand() / (RAND_MAX / 52 + 1)")],
    ],
    "early rand": [[], *([after(SHUFFLE, code)] for code in EARLY_CALLS)],
    "face up": [
        [],
        *(
            [(FACE_UP, f"    user.my_table_cards.push_back(user.my_cards[{which}]);")]
            for which in ("0", "2", "rand() % 3")
        ),
    ],
    "order held": [[], [(TAKE, "            user.my_cards.insert(user.my_cards.begin(), card);\n")]],
    "straight's suit": [
        [],
        [
            (
                "make(STRAIGHT, run, best_suit(cards, run), 0)",
                "make(STRAIGHT, run, best_suit(cards, run + 4), 0)",
            )
        ],
    ],
    "unused fields": [
        [],
        [("make(TRIPLE, three, best_suit(cards, three), 0)", "make(TRIPLE, three, -7, 999)")],
    ],
    "strategy": [
        [(STRATEGY, strategy)]
        for strategy in (
            "false",
            "set > 1",
            "set == 4",
            "set > 1 && rand() % 3 == 0",
            "set > 1 && user.money < 9000",
            "set > 1 && ai[0].table.name > user.table.name",
        )
    ],
    "mine": [[], [(MINE, ""), before(RESULT, "if (user.name != -1) user.mine = evaluate(user.my_cards);")]],
    "first stake": [
        [],
        [
            (PAY, f"    if (set == 1) return;\n{PAY}"),
            after(TURN_UP, "if (user.my_cards.size() == 4) { user.money -= 100; bank += 100; }"),
        ],
    ],
    "bank": [[], [("    bank = 0;\n", ""), after(SHUFFLE, "bank = 0;")]],
    "own note of dying": [
        [],
        [
            after(GLOBALS, "bool folded;"),
            after(SHUFFLE, "folded = false;"),
            ("user.name = -1;", "user.name = -1; folded = true;"),
            (
                "return (seat == 0 ? user.name : ai[seat - 1].name) != -1;",
                "return seat == 0 ? !folded : ai[seat - 1].name != -1;",
            ),
        ],
    ],
}

# Each announced alternative, and the edits that follow it.
RULINGS = {
    "used_value: next_free": [("if (used[r]) continue;", "while (used[r]) r = (r + 1) % 52;")],
    "face_up_cards: 2": [
        (FACE_UP, "    user.my_table_cards.assign(user.my_cards.begin(), user.my_cards.end() - 1);")
    ],
    "last_card_face_down: true": [(TURN_UP, f"            if (user.my_cards.size() < 7)\n{TURN_UP}")],
    "leader_chosen: once": [
        after(GLOBALS, "int first_leader;"),
        after(SHUFFLE, "first_leader = -1;"),
        before(
            "    for (int step = 0;",
            "if (first_leader < 0) first_leader = leader;\n    leader = first_leader;",
        ),
    ],
    "dead_seats_burn: true": [
        (DEAD_TURN, "        if (!alive(user, ai, turn)) { deck.pop_back(); continue; }")
    ],
    "mine_at_showdown: false": [(MINE, ""), (STRATEGY, "false")],
    "second_pair_decides: false": [
        ("    if (a.name == TWO_PAIR && a.pair != b.pair) return a.pair > b.pair;\n", "")
    ],
    "straight_suit_from: lowest": [("best_suit(cards, value.num + 4)", "best_suit(cards, value.num)")],
    "ace_low_straight: true": [
        ("low >= 2; low--", "low >= 1; low--"),
        ("counts[low + length] > 0", "counts[low + length == 1 ? ACE : low + length] > 0"),
        ("if (cards[i].num == num &&", "if (cards[i].num % 13 == num % 13 &&"),
    ],
    "stakes: [50, 50, 300, 1000]": [("{0, 100, 200, 400, 800}", "{0, 50, 50, 300, 1000}")],
    "spellings: {Two Pair: [Dos Pares]}": [('"Two Pair"', '"Dos Pares"')],
}
