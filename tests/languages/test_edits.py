"""Parse trees, and the small edits made on them."""

import pytest

from grader.languages.edits import mutations
from grader.languages.registry import LANGUAGES

BRACED = "if (ok) n += 2; /* a < b */ return n < limit;"
PROGRAMS = {
    "c": f'char *s = "한 < 1";\nint *count(int n) {{ {BRACED} }}',
    "cpp": f"#include <vector>\n// 한글\nstd::vector<int> &Deck::count(int n) {{ {BRACED} }}",
    "java": f"class A {{ // 한글\n boolean count(List<A> n) {{ {BRACED} }} }}",
    "javascript": f"// 한글\nfunction count(n) {{ {BRACED} }}",
    "python": 'def count(n):\n    """한 < 1"""\n    if ok:\n        n += 2  # a < b\n    return n < limit\n',
}


@pytest.mark.parametrize("language", PROGRAMS)
def test_mutations_change_code_and_leave_comments_strings_and_types(language):
    text, grammar = PROGRAMS[language], LANGUAGES[language].syntax.grammar
    made = [(text[edit.start : edit.end].rstrip(";"), edit.new) for edit in mutations(text, grammar)]
    assert made == [
        ("ok", grammar.negation.format("ok")),
        ("n += 2", grammar.empty_statement),
        ("+=", "-="),
        ("2", "3"),
        ("2", "1"),
        ("<", "<="),
    ]
    assert all(edit.line == text.count("\n", 0, edit.start) + 1 for edit in mutations(text, grammar))


@pytest.mark.parametrize("language", PROGRAMS)
def test_a_function_is_found_by_its_name(language):
    grammar = LANGUAGES[language].syntax.grammar
    found = [node for node in grammar.parse(PROGRAMS[language]).walk() if node.type in grammar.functions]
    assert [grammar.function_name(node) for node in found] == ["count"]


def test_negative_numbers_and_those_of_macros_are_mutated_too():
    text = "#define SEATS 4\n#define TWICE(x) 2 * x\nint dead = -1;\n"
    assert [edit.new for edit in mutations(text, LANGUAGES["c"].syntax.grammar)] == ["5", "3", "-2", "-0"]


def test_fractions_well_known_names_and_returned_values_are_mutated_too():
    text = "def f(xs, min):\n    if max(xs, 2.5, min):\n        return len(xs)\n    return 0\n"
    made = [edit.new for edit in mutations(text, LANGUAGES["python"].syntax.grammar)]
    assert made[1:] == ["min", "3.5", "1.5", "0", "1"]


@pytest.mark.parametrize("text", ["", "}{ ((", "# \0\ud800 ((", "(" * 5000], ids=range(4))
def test_what_is_no_program_has_no_mutations(text):
    assert all(mutations(text, kind.syntax.grammar) == [] for kind in LANGUAGES.values())
