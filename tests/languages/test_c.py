"""C, and what a rubric's `build` block adds to C, C++ and Python."""

import pytest

from grader.languages.base import Driver, MissingToolchain
from grader.languages.registry import LANGUAGES, BuildBlock, by_language

STRICT = ("-Wall", "-Wextra", "-Werror", "-pedantic", "-lm")
ONLY_C = r"""#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int *new = malloc(sizeof *new);
    if (scanf("%d", new) == 1) printf("%g %d", sqrt(*new), rand());
    return 0;
}
"""
C99 = "int main(void) {\n    for (int i = 0; i < 1; i++) {}\n}\n"


def test_c_is_built_as_c_and_gets_the_scripted_rand(build):
    built = build("c", ONLY_C, standard="c90", flags=STRICT)
    assert built.output(b"16", DECKGRADER_RAND="0,7") == "4 7"


def test_the_standard_and_the_flags_decide_what_builds(build):
    assert build("c", C99).build.program
    old = build("c", C99, standard="c90")
    assert (old.refused, old.first_error) == (True, ("main.c", 2))
    assert "C90" in old.hints
    strict = build("c", "int main(void) {\n    int unused;\n    return 0;\n}\n", flags=STRICT)
    assert (strict.refused, strict.first_error) == (True, ("main.c", 2))
    assert "-Werror" in strict.hints


def test_newer_cpp_and_cpp_with_flags_use_the_compiler_as_it_is(build):
    program = "int main() {\nint pair[] = {1, 1};\nauto [a, b] = pair;\nint unused;\nreturn a - b;\n}\n"
    modern = build("cpp", program, standard="c++17")
    assert modern.output() == ""
    assert "stand-in" not in modern.language.toolchain()
    strict = build("cpp", program, standard="c++17", flags=STRICT)
    assert (strict.refused, strict.first_error, "-Werror" in strict.hints) == (True, ("main.cpp", 4), True)


def test_a_standard_of_one_language_leaves_the_other_as_usual(sandbox):
    assert "gnu++98" in LANGUAGES["cpp"](sandbox, BuildBlock(standard="c99")).toolchain()
    assert "gnu17" in LANGUAGES["c"](sandbox, BuildBlock(standard="c++17")).toolchain()


@pytest.mark.parametrize(("language", "flag"), [("c", "-Wnonsense"), ("cpp", "-lnot_installed")])
def test_a_flag_that_this_machine_lacks_is_no_students_fault(sandbox, language, flag):
    with pytest.raises(MissingToolchain, match=flag):
        LANGUAGES[language](sandbox, BuildBlock(flags=(flag,))).toolchain()


def test_a_driver_is_spared_the_courses_flags_and_its_main_is_used(build):
    driver = Driver(
        bound={"bound.c": '#include "own.h"\nint answer(void) { int unused; return twice(21); } // C99\n'},
        shared={
            "go.cpp": '#include <iostream>\nextern "C" int answer();\nint main() { std::cout << answer(); }'
        },
    )
    sources = {
        "own.h": "int twice(int);\n",
        "own.c": '#include "own.h"\nint twice(int n) { return 2 * n; }\nint main(void) { return 1; }\n',
    }
    built = build("c", sources, driver, standard="c90", flags=STRICT)
    assert (built.output(), built.flags) == ("42", ["own_main"])


def test_a_crash_has_its_line(build):
    crash = build("c", "int main(void) {\n    int *none = 0;\n    return *none;\n}\n", debug=True).crash()
    assert (crash.place.file, crash.place.line) == ("main.c", 3)


def test_a_header_goes_with_the_language_beside_it():
    assert by_language(["a.h", "a.c"]) == {"c": ["a.h", "a.c"]}
    assert by_language(["a.h", "a.py"]) == {"cpp": ["a.h"], "python": ["a.py"]}
    assert by_language(["a.c", "a.cpp", "a.h"]) == {"c": ["a.c", "a.h"], "cpp": ["a.cpp", "a.h"]}


def test_python_imports_the_listed_packages_and_what_they_need_and_no_others(build, sandbox):
    program = "import jinja2, markupsafe\ntry:\n    import yaml\nexcept ImportError:\n    print('alone')\n"
    built = build("python", program, packages=("Jinja2>=3",))
    assert (built.output(), built.flags) == ("alone\n", [])
    assert build("python", program).flags == ["missing_module"] * 2
    for wanted in ("not-installed-here", "jinja2<1"):
        with pytest.raises(MissingToolchain, match=wanted):
            LANGUAGES["python"](sandbox, BuildBlock(packages=(wanted,))).toolchain()


def test_a_function_of_libm_is_found_without_its_header(build):
    program = (
        '#include <stdio.h>\ndouble sqrt(double);\nint main(int n, char **_) { printf("%g", sqrt(n + 8)); }\n'
    )
    assert build("c", program).output() == "3"
