import subprocess

import pytest

from grader.languages.base import Driver
from grader.sandbox.base import Limits

CARD = "class Card {\npublic:\n    int num;  // 2 to 14\n    Card(int num = 0) : num(num) {}\n};\n"
HEADER = f"#include <vector>\n{CARD}int total(std::vector<Card> cards);\n"
UNIT = """#include "game.h"
int total(std::vector<Card> cards) {
    const Card last(30);
    cards.push_back(last);
    return cards.front().num + cards.back().num;
}
"""
GIVEN = {"game.h": HEADER, "game.cpp": UNIT}
MAIN = """#include "game.h"
#include <stdio.h>
int main() { std::vector<Card> cards(1, Card(12)); printf("%d", total(cards)); }
"""
DRIVER = Driver(bound={"main.cpp": MAIN}, starter=GIVEN, vector_element="Card")
SET_AND_MAP = """#include "game.h"
int total(std::vector<Card> cards) {
    std::set< int > seen;
    std::map<int, int> counts;
    seen.insert(cards[0].num);
    counts[30]++;
    return *seen.begin() + counts.begin()->first;
}
"""
INCLUDES = "#include <map>\n#include <set>\n"


def compiles_its_own(built, function):
    listing = subprocess.check_output(["nm", "-C", built.build.program.folder / "student-0.o"], text=True)
    (line,) = [line for line in listing.splitlines() if function in line]
    return " U " not in line


@pytest.mark.parametrize(
    "header",
    [HEADER, HEADER.replace("\n", "\r\n"), HEADER.replace("2 to 14", "the rank"), f"{HEADER}int more();\n"],
)
def test_the_vector_of_an_unchanged_class_is_not_compiled_again(build, header):
    built = build("cpp", {**GIVEN, "game.h": header}, DRIVER)
    assert built.output() == "42"
    assert not compiles_its_own(built, "::push_back(")


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_a_newer_standard_builds_whether_or_not_its_library_lets_the_vector_be_shared(build, standard):
    assert build("cpp", GIVEN, DRIVER, standard=standard).output() == "42"


@pytest.mark.parametrize(
    ("old", "new", "printed"),
    [
        ("int num;", "int suit, num;", "42"),
        ("int num;", "int num; Card(const Card &other) : num(other.num ? 1 : 0) {}", "2"),
        ("class Card {", "#define num rank, num\n#undef num\nclass Card {", "42"),
        ("};", "} __attribute__((aligned(16)));", "42"),
        (CARD, f"#if 0\n{CARD}#else\n{CARD.replace('int num;', 'int suit, num;')}#endif\n", "42"),
        (CARD, f"namespace game {{ {CARD.replace('int num;', 'int suit, num;')} }} using game::Card;", "42"),
    ],
)
def test_a_changed_class_gets_a_vector_of_its_own(build, old, new, printed):
    built = build("cpp", {**GIVEN, "game.h": HEADER.replace(old, new)}, DRIVER)
    assert built.output() == printed
    assert compiles_its_own(built, "::push_back(")


@pytest.mark.parametrize(
    "change",
    [
        {"game.h": HEADER.replace("class Card", "int rank_of(const Card &);\nclass Card")},
        {"game.cpp": f"#include <vector>\nint rank_of(const Card &);\n{UNIT}"},
    ],
)
def test_a_use_of_the_class_before_its_definition_is_still_refused(build, change):
    assert build("cpp", {**GIVEN, **change}, DRIVER).refused


@pytest.mark.parametrize(
    "change",
    [
        {"game.h": HEADER.replace(CARD, f"namespace game {{\n{CARD}}}\nusing namespace game;\n")},
        {"game.h": HEADER.replace(CARD, f"namespace game {{\n{CARD}}}\nusing game::Card;\n")},
        {"game.cpp": f"{UNIT}namespace std {{ template <> class vector<int> {{}}; }}\n"},
    ],
)
def test_code_that_clashes_with_the_shared_declarations_is_built_without_them(build, change):
    assert build("cpp", {**GIVEN, **change}, DRIVER).output() == "42"


def test_sets_and_maps_of_ints_are_not_compiled_again(build):
    built = build("cpp", {**GIVEN, "game.cpp": INCLUDES + SET_AND_MAP}, DRIVER)
    assert built.output() == "42"
    assert not compiles_its_own(built, ">::insert(") and not compiles_its_own(built, "::operator[](int")


def test_a_set_that_is_used_before_its_header_is_still_refused(build):
    assert build("cpp", {**GIVEN, "game.cpp": SET_AND_MAP + INCLUDES}, DRIVER).refused


@pytest.mark.parametrize(
    "falling",
    [
        "template <> struct less<int> { bool operator()(int a, int b) const { return a > b; } };",
        "template <> bool less<int>::operator()(const int &a, const int &b) const { return a > b; }",
    ],
)
def test_a_set_follows_the_students_own_order_of_ints(build, falling):
    unit = SET_AND_MAP.replace("counts[30]++;", "counts[30]++, seen.insert(20);")
    unit = f"{INCLUDES}namespace std {{ {falling} }}\n{unit}"
    assert build("cpp", {**GIVEN, "game.cpp": unit}, DRIVER).output() == "50"


def test_the_librarys_checks_stay_on_beside_a_shared_set(build, tmp_path):
    unit = """#include <set>
using namespace std;
#include "game.h"
int total(vector<Card>) {
    set<int> seen;
    vector<int> numbers;
    numbers.reserve(8);
    return numbers[2] + seen.size();
}
"""
    sources = {**GIVEN, "game.cpp": unit}
    language = build("cpp", sources, DRIVER).language
    (folder := tmp_path / "checked").mkdir()
    checker = language.memory_checker(sources, DRIVER, folder)
    language.sandbox.run(checker.logging.command(Limits()))
    assert [fault.place.line for fault in checker.faults()] == [8]
