from signal import SIGABRT, SIGSEGV

import pytest

SOURCE = """#include <cstdio>
#include <vector>
int down(int n) { return down(n + 1) + 1; }
int main() {
    std::vector<int> cards(2), none;
    int hand[2] = {0, 0}, kind = getchar() - '0', *nowhere = 0;
    if (kind == 0) return cards[kind + 2];
    if (kind == 1) return none.back();
    if (kind == 2) return hand[kind + 5];
    if (kind == 3) return *nowhere;
    if (kind == 4) return kind / hand[0];
    if (kind == 5) return cards.at(9);
    if (kind == 6) { int *first = &cards[0]; cards.resize(99); return *first; }
    if (kind == 7) return down(0);
}
"""
CAUSES = [
    ("index outside a vector", 7),
    ("empty container", 8),
    ("index 7 out of bounds", 9),
    ("null pointer", 10),
    ("division by zero", 11),
    ("uncaught exception std::out_of_range", 12),
    ("memory that was freed", 13),
    ("stack overflow", 3),
]


@pytest.mark.parametrize("standard", ["gnu++98", "c++11"])
def test_the_sanitizers_give_cause_and_line(build, standard):
    built = build("cpp", SOURCE, debug=True, standard=standard)
    for kind, (cause, line) in enumerate(CAUSES):
        report = built.run(b"%d" % kind).stderr.decode()
        crash = built.language.read_crash(report, built.sources)
        assert cause in crash.cause, report
        assert (crash.place.file, crash.place.line) == ("main.cpp", line), report
        assert "/" not in crash.report
    assert built.language.read_crash(built.run(b"9").stderr.decode(), built.sources) is None


def test_what_was_printed_before_a_crash_is_kept(build):
    source = """#include <cstdio>
        #include <cstdlib>
        #include <iostream>
        int down(int n) { return down(n + 1) + 1; }
        int main() {
            int kind = getchar() - '0', *nowhere = 0;
            if (kind == 4) std::ios::sync_with_stdio(false);
            std::cout << "dealt\\n";
            if (kind == 1) return *nowhere;
            if (kind == 2) return down(0);
            if (kind == 3) throw 1;
            abort();
        }"""
    built = build("cpp", source)
    for kind, number in enumerate((SIGABRT, SIGSEGV, SIGSEGV, SIGABRT, SIGABRT)):
        outcome = built.run(b"%d" % kind)
        assert (outcome.stdout, outcome.ending, outcome.code) == (b"dealt\n", "signal", number)
