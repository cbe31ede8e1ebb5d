import os
from pathlib import Path

import pytest

from benchmarks.stand_in import disagreements
from grader.languages.registry import LANGUAGES, BuildBlock

NEWER = Path("g++")  # even where a g++ 4.8 is installed too
OPENING = "#include <iostream>\n{includes}using namespace std;\n"


def program(body, *headers, before=""):
    includes = "".join(f"#include <{header}>\n" for header in headers)
    return f"{OPENING.format(includes=includes)}{before}\nint main() {{\n{body}\n}}\n"


@pytest.mark.parametrize(
    ("standard", "source", "output"),
    [
        (
            "gnu++98",
            program("int n = 0, *p = &n;\n\tcout << (n >= 0 && p > 0) << (0 < p) << (p <= NULL);"),
            "110",
        ),
        ("gnu++98", program("size_t n = 3; cout << abs(n - 1);", "cmath", "cstdlib"), "2"),
        ("gnu++98", program("unsigned n = 3; cout << abs(n - 5) << abs(-2.5);", "stdlib.h"), "22"),
        ("gnu++98", program("cout << sizeof(Deck);", before="struct Deck { int cards[]; int n; };"), "4"),
        (
            "gnu++98",
            program("cout << next() << next();", before="int next() { static int n; return ++n; }"),
            "21",
        ),
        ("gnu++98", program("int n = 2; int a[n]; a[1] = 5; cout << a[1];"), "5"),
        (
            "c++11",
            program("int n; bool read = cin >> n; cout << read << (cin == NULL) << (cin == false);"),
            "011",
        ),
        ("c++11", program("cout << (none() == '\\0');", before="char *none() { return false; }"), "1"),
        ("gnu++98", program("try { throw 1; } catch (int n) { int n = 2; cout << n; }"), "2"),
        (
            "c++11",
            program("cout << static_cast<ostringstream &>(ostringstream() << 1).str();", "sstream"),
            "1",
        ),
        ("c++11", program("cout << one();", before="auto one() { return 1; }"), "1"),
        (
            "c++11",
            program("int a[] = {1.5}; cout << sqrt(a[0]) << numeric_limits<bool>::max();", "algorithm"),
            "11",
        ),
    ],
)
def test_what_gxx48_takes_is_built_and_runs_alike(build, standard, source, output):
    built = build("cpp", source, standard=standard, compiler=NEWER)
    assert built.output() == output
    assert "-Wvla" not in built.build.log.output


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        (program("int a[2] = {};\nfor (int x : a) cout << x;"), "C++11"),
        (program("auto n = 3;"), "C++11"),
        (program("int *p = nullptr;"), "C++11"),
        (program("cout << to_string(1);", "string"), "C++11"),
        (program("int n = 2;\nint a[n] = {0};"), "size is a variable"),
        (program("cout << rand();"), "rand needs `#include <cstdlib>`"),
        (program("stringstream text;"), "#include <sstream>"),
        (
            program("int a[2];\nsort(a, a + 2, up);", "algorithm", before="bool up(int &, int &);"),
            "const references",
        ),
        (program("count = 1;", "algorithm", before="int count;"), "its own count"),
        (program("Sleep(1);"), "Sleep exists only on Windows"),
        (program("int n = 1;"), "only looks like code"),
        ("#include <iostream>\nint main() {\ncout << 1;\n}\n", "std::cout"),
        ("#include <Windows.h>\n}\n", "Windows.h exists only on Windows"),
        ("void main() {\n}\n", "int main"),
    ],
)
def test_what_gxx48_refuses_is_refused_with_a_place_and_a_hint(build, source, hint):
    built = build("cpp", source.replace("int n = 1", "int\u00a0n = 1"), compiler=NEWER)
    assert built.refused
    assert hint in built.hints
    assert built.first_error == ("main.cpp", source.count("\n") - 1)


def test_a_real_mistake_beside_an_old_construct_is_still_refused(build):
    built = build("cpp", program("int *p = 0; if (p > 0) cout << 1;\ncout << total;"), compiler=NEWER)
    assert built.refused
    assert [one.place.line for one in built.build.log.diagnostics] == [6]


@pytest.mark.parametrize(
    "source",
    [
        program("int *p = 0; cout << (p > NONE);", before="enum { ONE = 1 };\n#define NONE (ONE - 1)"),
        program("range_error = 1;", before="int range_error;"),
    ],
)
def test_what_gxx48_may_take_but_cannot_be_rewritten_is_no_zero(build, source):
    assert not build("cpp", source, compiler=NEWER).refused


def test_what_gxx48_probably_refuses_is_a_warning(build):
    built = build("cpp", program('throw runtime_error("no");'), compiler=NEWER)
    assert built.build.program
    assert [(flag.code, flag.place.line) for flag in built.build.flags] == [("gxx48_may_refuse", 5)]
    assert "stand-in" in built.language.toolchain()


@pytest.mark.slow
@pytest.mark.parametrize(("standard", "least"), [("gnu++98", 103), ("c++11", 95)])
def test_agreement_with_recorded_verdicts(sandbox, standard, least):
    if not (data := os.environ.get("DECKGRADER_PUBLIC_DATA")):
        pytest.skip("set DECKGRADER_PUBLIC_DATA to the folder that holds gxx48/")
    language = LANGUAGES["cpp"](sandbox, BuildBlock(standard=standard), NEWER)
    count, differing = disagreements(language, Path(data) / "gxx48")
    assert count - len(differing) >= least
    assert "refused" not in differing.values()
