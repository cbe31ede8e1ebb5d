"""Probes change nothing that a program does, and log what it ran."""

import io
import random

import pytest

from grader.languages.base import Driver
from grader.languages.probes import LOG_BYTES, LOG_VARIABLE, instrumented
from grader.languages.registry import LANGUAGES, BuildBlock
from grader.sandbox.base import Limits

# Each line that ends in a comment must be run, or not, as that says.
C = """#include <stdio.h>
#define FOR(i, last) for (i = 0; i < last; i++)
#define SAY(n) do { printf("%d ", n); } while (0)
static int sign(int n) { return n < 0 ? -1 : n > 0; }
int main(void) {
    static int small = 1 < 2;
    int i, sum = 0, cells[(1 < 2) + 1] = {0};
    FOR(i, 3) sum += i;
    FOR(i, 2) {
        SAY(i); /* run */
    }
    if (sum > 0)
        if (sum > 9)
            SAY(1); /* skipped */
        else
            SAY(2); /* run */
    switch (sum) {
    case 1 + (2 > 1):
        SAY(3); /* skipped */
    default:
        do sum--; while (sum && small);
    }
    goto end;
    SAY(4); /* skipped */
end:
    printf("%d %d %d\\n", sum, sign(-4), cells[1]);
    return 0;
}
"""
CPP = """#include <iostream>
#include <vector>
namespace {
struct Cell {
    int value;
    Cell(int given) : value(given < 0 ? 0 : given) {}
    bool operator<(const Cell &other) const { return value < other.value; }
};
template <class T> T most(const std::vector<T> &all) {
    T best = all[0];
    for (size_t i = 1; i < all.size(); ++i)
        if (best < all[i])
            best = all[i]; // run
    return best;
}
}
int main() {
    std::vector<Cell> cells(1, Cell(-1));
    cells.push_back(Cell(4));
    if (int top = most(cells).value) std::cout << std::boolalpha << (top == 4);
    while (std::cin >> cells[0].value)
        std::cout << "read"; // skipped
    try {
        cells.at(9); // run
    } catch (...) { std::cout << " caught\\n"; }
}
"""
PYTHON = '''"""A docstring."""
from __future__ import annotations
from functools import cache
class Box:
    def __init__(self, *values): self.values = values or [0]
    @property
    def evens(self):
        """Its own."""
        return [each for each in self.values if each % 2 == 0 and each]  # run
@cache
def depth(n): return 0 if not n else 1 + depth(n - 1)
def each(values):
    for value in values, 1:
        yield value  # run
if (size := len(Box(1, 2).evens)) > 5:
    print("large")  # skipped
elif"a"in"ab": print(f"{size > 0 = }", Box.evens.__doc__, __doc__, depth(400), [*each(3)], "" or "text")
'''


def with_probes(name, source):
    kind = LANGUAGES[name]
    grammar = kind.syntax.grammar
    return instrumented(
        {kind.main_file: source}, {kind.main_file: grammar.parse(source)}, grammar, kind.probes
    )


def run(name, sources, sandbox, folder):
    folder.mkdir()
    build = LANGUAGES[name](sandbox, BuildBlock()).build(sources, Driver(), folder)
    assert build.program, build.log.output
    (log := folder / "log").write_bytes(bytes(LOG_BYTES))
    return sandbox.run(build.program.command(Limits(cpu_seconds=5), **{LOG_VARIABLE: str(log)})), log


@pytest.mark.parametrize(
    ("name", "source"), [("c", C), ("cpp", C), ("cpp", CPP), ("python", PYTHON)], ids=range(4)
)
def test_a_program_prints_the_same_and_its_lines_are_logged(sandbox, tmp_path, name, source):
    program = with_probes(name, source)
    plain, _ = run(name, {LANGUAGES[name].main_file: source}, sandbox, tmp_path / "plain")
    probed, log = run(name, program.sources, sandbox, tmp_path / "probed")
    assert (probed.stdout, probed.code) == (plain.stdout, 0) and plain.stdout
    with log.open("rb") as file:
        hit = {program.probes[number] for row in program.rows(file) for number in row.hit}
    ran = {source.count("\n", 0, probe.start) for probe in hit}
    for number, line in enumerate(source.split("\n")):
        if " run" in line or " skipped" in line:
            assert (number in ran) == (" run" in line), line


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("c", "int main(void) { long i; for (i = 0; i < 900000000; i++) continue; return 0; }"),
        ("python", "for i in range(9_000_000):\n    pass\n"),
    ],
)
def test_a_call_that_goes_on_and_on_is_ended_and_still_logged(sandbox, tmp_path, name, source):
    program = with_probes(name, source)
    outcome, log = run(name, program.sources, sandbox, tmp_path / "probed")
    assert outcome.ending in ("exit", "signal") and outcome.code
    with log.open("rb") as file:
        assert any(row.hit for row in program.rows(file))


def test_any_bytes_can_be_read_as_a_log():
    program, chance = with_probes("c", C), random.Random(1)
    for size in range(300):
        for row in program.rows(io.BytesIO(chance.randbytes(size))):
            assert row.hit <= set(range(len(program.probes))) and row.function in ("", "sign", "main")
