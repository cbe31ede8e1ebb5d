"""Each kind of mistake has an edit that undoes it."""

import ast
from random import Random

import pytest

from grader.formats.text import decode
from grader.languages.fixes import possible_fixes
from grader.languages.output_fixes import output_fixes
from grader.languages.registry import LANGUAGES
from tests import corpus

# A program, with [[what was written|what was meant]].
MISTAKES = {
    "cpp": [
        "int f(int n) { return n [[<|<=]] 3; }",
        "int f(int n) { return n * [[12|13]]; }",
        "int f(int *a, int n) { return a[ [[n|n - 1]] ]; }",
        "int f(int low, int high, char c) { return [[low|high]]; }",
        "void f(P &p) { p.table = 1; g(p.[[table|mine]], p.mine); }",
        "int f() { int [[sum|sum = 0]]; sum += 1; return sum; }",
        "void f() { [[static int n = 0;|int n = 0;]] n++; }",
        "void f(int n) { if (n [[=|==]] 1) g(); }",
        "void f(int n) { n [[==|=]] 1; }",
        "void f(int n) { if (n)[[;|]] g(); }",
        "void f(int n) { if ([[n|!(n)]]) g(); }",
        "void f(int n) { if ([[n && ok|n]]) g(); }",
        "void f(int n) { if (n) [[g(); h();|{ g(); h(); }]] }",
        "void f(int n) { if (n) g(); [[|else ]]if (n > 1) h(); }",
        "void f(int n) { [[if (a) g(); else if (b) h();|if (b) h(); else if (a) g();]] }",
        "void f(int n) { switch (n) { case 1: g();[[| break;]] case 2: h(); } }",
        "void f(int n) { if (n) { g();[[| return;]] } h(); }",
        "void f() { [[|deck.clear(); ]]while (more()) deck.push_back(1); }",
        "void f(int n) { money -= n;[[| bank += n;]] } void g() { bank = 0; }",
        "void f() { int c = deck.back();[[| deck.pop_back();]] }",
        "void f() { [[g(); h();|h(); g();]] }",
        "void f() { for (int i = [[0; i <= 9; i++|9; i >= 0; i--]]) g(i); }",
        "void f(int a) { for (int i = 0; i < 4; i++) g([[a + i|(a + i) % 4]]); }",
        "int f() { Node *old = head; head = old->next; [[|delete old; ]]return 1; }",
        "void f([[Player p|Player &p]]) { p.money++; }",
        "void f(int i) { for (;;) { if (dead(i)) continue; } } "
        "void g(int k) { for (;;) { [[|if (dead(k)) continue; ]]h(k); } }",
    ],
    "python": [
        "for n in range([[2, 11|10, 1, -1]]):\n    g(n)\n",
        "n = [[-1|0]]\n",
        "def f(a):\n    return a [[/|//]] 2\n",
        "def f(items):\n    return [[itens|items]]\n",
        "def f(a):\n    [[print(a)|return a]]\n",
        "def f(a):\n    b = a + 1  # kept here\n[[|    return b\n]]",
        "def f(a):\n    [[a = |]]a.append(1)\n",
        "def f(a):\n[[|    if len(a) == 0:\n        return 0\n]]    return a[0]\n",
        "def f(a):\n    for b in a:\n        g(b)\n    [[    |]]return a\n",
        "def f(a):\n    for b in a:\n        g(b)\n    [[|    ]]h(b)\n",
        "def f(a):\n    for b in a:\n        if b:\n            return b\n"
        "[[        else:\n            return 0|    return 0]]\n",
        "def f(a):\n[[    for b in a:\n        n = 0|    n = 0\n    for b in a:]]\n        n += b\n",
    ],
}


def both(marked):
    before, _, rest = marked.partition("[[")
    written, _, rest = rest.partition("|")
    meant, _, after = rest.partition("]]")
    return before + written + after, before + meant + after


@pytest.mark.parametrize(
    ("language", "marked"), [(name, each) for name in MISTAKES for each in MISTAKES[name]]
)
def test_a_fix_undoes_the_mistake(language, marked):
    written, meant = both(marked)
    edits = possible_fixes(written, LANGUAGES[language].syntax.grammar, range(20))
    assert meant in [edit.applied(written) for edit in edits]


@pytest.mark.parametrize(
    ("marked", "observed", "expected"),
    [
        (r'printf([["%d %d"|"%d, %d\n"]], a, b);', "1 2", "1, 2\n"),
        (r'printf([["Min %d\n"|"min: %d\n"]], a);', "Min 4\n", "min: 4\n"),
        (r'[[puts("First one?"); g(); puts("Next?");| g(); ]] h();', "First one?\nNext?\n3", "3"),
        ("int stake = [[300|400]];", "300", "400"),
    ],
)
def test_the_expected_output_corrects_a_constant(marked, observed, expected):
    written, meant = both(f"void f() {{ {marked} }}")
    edits = output_fixes(written, LANGUAGES["c"].syntax.grammar, [(observed, expected)])
    assert meant in [edit.applied(written) for edit in edits]


def test_an_answer_is_never_written_into_a_string():
    text = 'void f() { printf("sum: "); }'
    edits = output_fixes(text, LANGUAGES["c"].syntax.grammar, [("sum: ", "sum: 42")])
    assert not any("42" in edit.new for edit in edits)


def test_fixes_keep_python_well_formed():
    text = decode(corpus.solutions("seven_poker")["counting_py"].files["poker.py"]).text
    edits = possible_fixes(text, LANGUAGES["python"].syntax.grammar, range(1000))
    assert len({edit.kind for edit in edits}) > 10
    for edit in Random(1).sample(edits, 150):
        ast.parse(edit.applied(text))


@pytest.mark.parametrize("language", ["c", "cpp", "python"])
def test_mangled_text_raises_nothing_and_edits_stay_inside_it(language):
    random, grammar = Random(language), LANGUAGES[language].syntax.grammar
    whole = "\n".join(both(each)[0] for each in MISTAKES.get(language, MISTAKES["cpp"]))
    for _ in range(15):
        text = "".join(character for character in whole if random.random() > 0.03)
        edits = [*possible_fixes(text, grammar, range(99)), *output_fixes(text, grammar, [("a 1", "b 2\n")])]
        assert edits and all(0 <= edit.start <= edit.end <= len(text) for edit in edits)
