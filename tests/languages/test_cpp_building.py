import os
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from grader.languages.base import Driver, MissingToolchain
from grader.languages.cpp.compiler import inspect
from grader.languages.cpp.diagnostics import read_remarks
from grader.languages.cpp.includes import WORTH_PRECOMPILING, leading_headers
from grader.languages.registry import LANGUAGES, BuildBlock
from grader.model.errors import GraderError, UsageError

HEADER = (
    "#ifndef GAME_H\n#define GAME_H\n#include <vector>\nstruct Game { int play(int); int deal(); };\n#endif\n"
)
UNIT = '#include "game.h"\nint Game::play(int n) { return n + deal(); }\n'
GOOD = {"game.h": HEADER, "game.cpp": UNIT}
DRIVER = Driver(
    bound={
        "bound.cpp": '#include "game.h"\n#include "harness.h"\nint Game::deal() { return 2; }\n'
        "int play() { Game game; int total = game.play(40); return total; }\n"
    },
    shared={
        "harness.h": "int play();\n",
        "harness.cpp": '#include <stdio.h>\n#include <unistd.h>\n#include "harness.h"\nint cases = 1;\n'
        'void report() { printf("%d", play() * cases); }\n'
        'int main() { if (write(1, ">", 1)) report(); }\n',
    },
    starter=GOOD,
)


def test_a_submission_is_linked_with_the_driver(build):
    assert build("cpp", GOOD, DRIVER).output() == ">42"


def test_only_the_students_file_is_compiled_when_the_header_was_seen_before(build, recording):
    header = f"{HEADER}// {uuid.uuid4()}\n"
    build("cpp", GOOD, DRIVER)
    build("cpp", {**GOOD, "game.h": header}, DRIVER, sandbox=recording)
    assert len(recording.launches) == 2
    assert not any("harness.cpp" in launch for launch in recording.launches)

    again = build("cpp", {"game.h": header, "game.cpp": UNIT.replace("+", "-")}, DRIVER, sandbox=recording)
    assert len(recording.launches) == 3
    assert "bound.cpp" not in recording.launches[-1]
    assert "standard.h" in recording.launches[-1]
    assert again.output() == ">38"


def test_a_header_that_includes_a_source_file_is_never_taken_from_the_cache(build):
    driver = replace(DRIVER, bound={"bound.cpp": '#include "game.h"\nint play() { return STEP; }'})
    for step in (1, 2):
        sources = {"game.h": '#include "step.cpp"', "step.cpp": f"#define STEP {step}", "game.cpp": ""}
        assert build("cpp", sources, driver).output() == f">{step}"


def test_the_students_copy_of_a_course_file_is_not_used(build):
    assert build("cpp", {**GOOD, "harness.cpp": "nonsense", "bound.cpp": "too"}, DRIVER).output() == ">42"


def test_a_stray_main_is_set_aside(build):
    built = build("cpp", {**GOOD, "game.cpp": UNIT + "int main() { return 7; }"}, DRIVER)
    assert built.output() == ">42"
    assert built.flags == ["own_main"]
    assert built.build.log.output == ""


def test_globals_may_share_names_with_the_driver_and_the_c_library(build):
    unit = """#include "game.h"
        int cases = 5, write = 6, time = 7, rand = 8;
        void report() { cases += write + time + rand; }
        int Game::play(int) { report(); return cases; }"""
    assert build("cpp", {**GOOD, "game.cpp": unit}, DRIVER).output() == ">26"


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        (
            {"game.cpp": '#include "game.h"\nint play(int, int) { return 0; }'},
            "Game::play(int) is used but never",
        ),
        ({"game.cpp": UNIT.replace("int n", "long n")}, "does not match its declaration"),
        ({"game.cpp": UNIT + "int Game::deal() { return 1; }"}, "Game::deal() is defined twice"),
        ({"game.h": HEADER.replace("struct", "int bank;\nstruct")}, "bank is defined twice"),
        ({name: text.replace("play", "go") for name, text in GOOD.items()}, "course's code cannot use them"),
    ],
)
def test_a_broken_interface_is_explained(build, changes, hint):
    built = build("cpp", {**GOOD, **changes}, DRIVER)
    assert built.refused
    assert hint in built.hints


def test_a_macro_that_breaks_only_the_driver_is_no_zero(build):
    built = build("cpp", {**GOOD, "game.h": HEADER + "#define total 10\n"}, DRIVER)
    assert built.build.program is None
    assert built.build.doubt


@pytest.mark.parametrize("part", ["shared", "bound"])
def test_a_broken_driver_is_not_the_students_fault(build, part):
    broken = replace(DRIVER, **{part: {**getattr(DRIVER, part), "broken.cpp": "int x = undeclared;"}})
    with pytest.raises(GraderError, match="course's driver"):
        build("cpp", GOOD, broken)


def test_a_function_that_the_course_forgot_is_no_zero(build):
    bound = {"bound.cpp": DRIVER.bound["bound.cpp"].replace("int Game::deal() { return 2; }", "")}
    starter = {**GOOD, "game.cpp": UNIT.replace(" + deal()", "")}
    assert build("cpp", GOOD, replace(DRIVER, bound=bound, starter=starter)).build.doubt


def test_a_whole_program_may_span_folders_and_include_a_source_file(build):
    sources = {
        "-main.cpp": '#include <stdio.h>\n#include "lib/two.cpp"\nint one();\n'
        'int main() { printf("%d", one() + two()); }',
        "lib/one.cpp": "int one() { return 1; }",
        "lib/two.cpp": "int two() { return 2; }",
    }
    assert build("cpp", sources).output() == "3"


def test_a_missing_return_runs_on_with_a_warning(build):
    built = build("cpp", '#include <stdio.h>\nint greet() { puts("a"); }\nint main() { greet(); puts("b"); }')
    assert built.output() == "a\nb\n"
    assert [(flag.code, flag.place.line) for flag in built.build.flags] == [("missing_return", 2)]


SORTING = "inline void order(int *a) { std::sort(a, a + 2); }\n"


def test_precompiled_headers_hide_no_missing_include(build):
    unit = UNIT.replace("\n", "\n#include <algorithm>\n", 1)
    built = build("cpp", {"game.h": HEADER + SORTING, "game.cpp": unit}, DRIVER)
    assert built.refused
    assert "#include <algorithm>" in built.hints


@pytest.mark.parametrize(
    ("unit", "proven", "expected"),
    [
        (
            "#include <iostream>\n// note\n#include <string>\nint x;\n#include <vector>",
            {},
            {"iostream", "string"},
        ),
        ('#include "game.h"\n#include <iostream>', {}, {"vector"}),
        ('#include "game.h"\n#include <iostream>', {"game.h": {"vector"}}, {"vector", "iostream"}),
        ('#include "game.h"\n#include <iostream>', {"game.h": {"vector", "iostream"}}, {"vector"}),
        ("/*\n#include <iostream>\n*/\n#include <string>", {}, {"string"}),
        ("#if 0\n#include <iostream>\n#endif", {}, set()),
        ("#define _GLIBCXX_DEBUG\n#include <vector>", {}, set()),
        ("#define private public\n#include <vector>", {}, set()),
        ("#define SEATS 4\n#include <vector>", {}, {"vector"}),
    ],
)
def test_which_headers_are_given_up_front(unit, proven, expected):
    assert (
        leading_headers("a.cpp", {"a.cpp": unit, "game.h": HEADER}, proven) & WORTH_PRECOMPILING == expected
    )


def test_a_header_given_early_makes_no_name_ambiguous(build):
    header = HEADER.replace("#endif", "using namespace std;\nstatic int count = 1, copy_of = count;\n#endif")
    unit = UNIT.replace("\n", "\n#include <algorithm>\n", 1)
    assert build("cpp", {"game.h": header, "game.cpp": unit}, DRIVER).output() == ">42"


@pytest.mark.parametrize(
    "source",
    [
        "template <int N> struct Deep { enum { value = Deep<N + 1>::value }; };\nint x = Deep<0>::value;",
        '#include "main.cpp"',
    ],
)
def test_a_build_that_never_ends_is_refused(build, source):
    built = build("cpp", source)
    assert built.refused
    assert "never ends" in built.hints


def test_the_compiler_cannot_read_another_submission(build, tmp_path, sandbox):
    if sandbox.name == "unconfined":
        pytest.skip("install bubblewrap")
    (tmp_path / "other.h").write_text("canary_of_another_student")
    built = build("cpp", f'#include "{tmp_path}/other.h"\nint main() {{}}')
    assert built.refused
    assert "canary" not in built.build.log.output


def test_messages_of_gxx48_are_read():
    output = """\
a.cpp: In function 'int main()':
a.cpp:5:19: sorry, unimplemented: non-trivial designated initializers not supported
     Pt p = {.y = 2};
                   ^
a.h:3:1: warning: scoped enums only available with -std=c++11 or -std=gnu++11 [enabled by default]
a.cpp:7:24:   required from here
/opt/include/c++/4.8.5/bits/stl_algo.h:2263:35: error: invalid initialization of reference
student-0.o:a.cpp:function main: error: undefined reference to 'Poker::draw(Player&)'
a.cpp:(.text+0x5): undefined reference to `go()'
"""
    found = [remark.diagnostic for remark in read_remarks(output)]
    assert [(one.severity, one.place and one.place.line) for one in found] == [
        ("error", 5), ("warning", 3), ("error", 7), ("error", None), ("error", None),
    ]  # fmt: skip
    assert found[-1].text == "undefined reference to 'go()'"


def test_a_compiler_in_another_prefix_uses_its_own_library(build):
    if not (named := os.environ.get("DECKGRADER_TEST_COMPILER")):
        pytest.skip("set DECKGRADER_TEST_COMPILER to a g++ outside /usr (see docs/compilers.md)")
    compiler = inspect(named)
    unit = """#include "game.h"
        #include <iostream>
        #include <link.h>
        int show(dl_phdr_info *library, size_t, void *) { std::cout << library->dlpi_name << " "; return 0; }
        int Game::play(int) { std::cout << __VERSION__ << " "; return dl_iterate_phdr(show, 0); }"""
    built = build("cpp", {**GOOD, "game.cpp": unit}, DRIVER, compiler=Path(named))
    assert compiler.version in built.language.toolchain()
    assert f">{compiler.version} " in built.output()
    [library] = (path for path in built.output().split() if "libstdc++" in path)
    assert Path(library).resolve().is_relative_to(Path(named).resolve().parent.parent)
    assert build("cpp", "int main() {\nreturn x; }", compiler=Path(named)).first_error == ("main.cpp", 2)
    crashing = build("cpp", "int main() {\nint *p = 0; return *p; }", compiler=Path(named), debug=True)
    assert crashing.crash().place.line == 2


def test_a_rubric_can_require_gxx48(sandbox):
    language = LANGUAGES["cpp"](sandbox, BuildBlock(require_gxx48=True), Path("g++"))
    with pytest.raises(MissingToolchain, match=r"requires g\+\+ 4\.8"):
        language.toolchain()


@pytest.mark.parametrize("path", ["/no/such/g++", "/bin/true", "/bin", "/usr/bin/gcc"])
def test_naming_something_that_is_no_compiler_is_misuse(sandbox, path):
    with pytest.raises(UsageError, match=path.replace("+", r"\+")):
        LANGUAGES["cpp"](sandbox, BuildBlock(), Path(path)).toolchain()


@pytest.mark.parametrize(
    ("name", "package"), [("cpp", "g"), ("javascript", "nodejs"), ("java", "default-jdk")]
)
def test_a_missing_toolchain_says_what_to_install(sandbox, monkeypatch, tmp_path, name, package):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MissingToolchain, match=f"Install the package {package}"):
        LANGUAGES[name](sandbox, BuildBlock()).toolchain()
