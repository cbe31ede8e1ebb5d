"""One rubric in every language, and then what is each language's own."""

import pytest

from tests.functions.conftest import finding, line_of, told
from tests.handins import edited

long = pytest.mark.long

CHECKS = {
    "values": ["mean([1, 2, 4], 3) -> 2.3333333333333335", "shout('é b') -> 'é b!'", "odd(-3) -> True"],
    "changes": ["xs = [1, 2, 3]; rotate(xs, 3); xs -> [2, 3, 1]"],
    "fresh": ["ticket() -> 1; ticket() -> 2", "ticket() -> 1"],
    "faults": ["risky(0) -> 0", "risky(1) -> 1", "risky(2) -> 2", "risky(3) -> 3", "risky(4) -> 4"],
    "missing": ["absent(1) -> 1"],
}
# `risky` crashes on its second line for 1, runs for at most 20 s for 2, and ends the program for 3.
C = """#include <stdio.h>
#include <stdlib.h>
int risky(int n) {
    if (n == 1) return *(volatile int *)0;
    if (n == 2) { volatile double i; for (i = 0; i < 5e9; i++) {} }
    if (n == 3) exit(0);
    return n;
}
double mean(const int xs[], int n) {
    double sum = 0; int i; for (i = 0; i < n; i++) sum += xs[i]; return sum / n; }
const char *shout(const char *text) {
    static char all[99]; puts("noise"); sprintf(all, "%s!", text); return all; }
int odd(long n) { return n % 2 != 0; }
void rotate(int *xs, size_t n) {
    int first = xs[0]; size_t i; for (i = 1; i < n; i++) xs[i - 1] = xs[i]; xs[n - 1] = first; }
int ticket(void) { static int last; return ++last; }
int main(void) { return 1; }
"""
PROGRAMS = {
    "work.py": """import sys
last = 0
def risky(n):
    if n == 1: return [][0]
    for _ in range(10**9 * (n == 2)): pass
    if n == 3: sys.exit()
    return n
def mean(xs, n): return sum(x / n for x in xs)
def shout(text): print("noise"); return text + "!"
def odd(n): return n % 2 == 1
def rotate(xs, n): xs.append(xs.pop(0))
def ticket():
    global last
    last += 1
    return last
if __name__ == "__main__": input()
""",
    "work.js": """let last = 0;
const odd = (n) => n % 2 !== 0;
function risky(n) {
    if (n === 1) return null.length;
    if (n === 2) for (const end = process.uptime() + 20; process.uptime() < end; );
    if (n === 3) process.exit(0);
    return n;
}
const mean = (xs, n) => xs.reduce((sum, x) => sum + x / n, 0);
function shout(text) { console.log("noise"); return text + "!"; }
function rotate(xs) { xs.push(xs.shift()); }
module.exports = { ticket: () => ++last };
""",
    "Work.java": """public class Work {
    static int last;
    static int risky(int n) {
        if (n == 1) return (new int[0])[0];
        if (n == 2) for (double i = 0; i < 1e10; i++) last++;
        if (n == 3) System.exit(0);
        return n;
    }
    static double mean(java.util.List<Long> xs, int n) {
        double sum = 0; for (long x : xs) sum += x; return sum / n; }
    static String shout(String text) { System.out.println("noise"); return text + "!"; }
    boolean odd(long n) { return n % 2 != 0; }
    static void rotate(int[] xs, int n) {
        int first = xs[0]; System.arraycopy(xs, 1, xs, 0, n - 1); xs[n - 1] = first; }
    static int ticket() { return ++last; }
}
""",
    "work.c": C,
    "work.cpp": C,
}


@pytest.mark.parametrize("file", [pytest.param(it, marks=[long] * (it != "work.py")) for it in PROGRAMS])
def test_values_are_compared_and_a_fault_costs_its_call_alone(course, file):
    grader = course(file, CHECKS, seconds=0.3, top={"partial_credit": True})
    result = grader.grade({file: PROGRAMS[file]})
    assert told(result).keys() == {"faults", "missing"}
    assert told(result)["missing"] == "`absent(1)` needs `absent`, which is not defined."
    crash, hang = result.items[3].findings
    assert crash.summary.say().startswith("`risky(1)` crashed: ")
    assert (crash.place.file, crash.place.line) == (file, 4)
    assert hang.summary.say() == "`risky(2)` was still running after 0.3 s."
    assert result.items[3].points == 0.4


STACK_CHECKS = {
    "order": {
        "calls": [{"generate": 8, "call": "s = Stack()\n{1..6 times} s.push({-9..9})\ns.pop()\ns.size()"}]
    },
    "empty": {
        "calls": ["s = Stack(); s.pop(); s.push(1); s.size()"],
        "raises": ["IndexError", "RangeError", "RuntimeException", "std::logic_error"],
    },
}
STACKS = {
    "stack.py": """class Stack:
    def __init__(self): self.items = []
    def push(self, item): self.items.append(item)
    def pop(self): return self.items.pop(-1)
    def size(self): return len(self.items)
""",
    "stack.js": """class Stack {
    #items = [];
    push(item) { return this.#items.push(item); }
    pop() { if (!this.size()) throw new RangeError("empty"); return this.#items.splice(-1, 1)[0]; }
    size() { return this.#items.length; }
}
""",
    "Stack.java": """import java.util.ArrayList;
public class Stack<T> {
    private final ArrayList<T> items = new ArrayList<>();
    public Stack<T> push(T item) { items.add(item); return this; }
    public T pop() { return items.remove(size()-1); }
    public int size() { return items.size(); }
}
""",
    "stack.h": """#include <vector>
template <class T>
class Stack {
    std::vector<T> items;
public:
    Stack &push(const T &item) { items.push_back(item); return *this; }
    T pop() { T top = items.at(size()-1); items.pop_back(); return top; }
    unsigned size() const { return items.size(); }
};
""",
}
FROM_THE_BOTTOM = {"stack.py": ("(-1)", "(0)"), "stack.js": ("(-1, 1)", "(0, 1)")}


@pytest.mark.parametrize("file", [pytest.param(it, marks=[long] * (it != "stack.py")) for it in STACKS])
def test_a_class_is_judged_by_a_model_in_python_and_its_failure_is_shrunk(course, file):
    grader = course(file, STACK_CHECKS, {"model.py": STACKS["stack.py"]}, model="model.py")
    assert told(grader.grade({file: STACKS[file]})) == {}
    wrong = edited(STACKS[file], *FROM_THE_BOTTOM.get(file, ("size()-1", "0")))
    result = grader.grade({file: wrong})
    assert told(result).keys() == {"order"}
    pushes = [line for line in finding(result, "order").exhibits[0].expected.splitlines() if "push" in line]
    assert sorted(line.replace("-", "") for line in pushes) == ["s.push(0)", "s.push(1)"]


@pytest.mark.parametrize("file", [pytest.param(it, marks=[long] * (it != "stack.py")) for it in STACKS])
def test_the_starter_builds_and_keeps_nothing_of_the_model_but_its_signatures(course, file):
    grader = course(file, STACK_CHECKS, {f"model/{file}": STACKS[file]}, model="model")
    (starter,) = grader.assignment.starter(grader.rubric.languages[0]).values()
    assert all(word in starter for word in ("Stack", "push(", "pop(", "size("))
    assert "items" not in starter
    assert told(grader.grade({file: starter})).keys() == {"order", "empty"}


LIST_H = """#ifndef LIST_H
#define LIST_H
#include <stddef.h>
#define COLUMNS 2
typedef struct node { int value; struct node *next; } Node, *List;
typedef struct { double x, y; char name[8]; } Point;
typedef enum { RED, GREEN } Colour;
void push(List *head, int value);
void release(List head);
Point middle(Point a, const Point *b);
#endif
"""
LIST_C = """#include <stdlib.h>
#include <string.h>
#include "list.h"
void push(List *head, int value) {
    Node *node = malloc(sizeof *node);
    node->value = value;
    node->next = *head;
    *head = node;
}
void release(List head) {
    while (head) { Node *next = head->next; free(head); head = next; }
}
Point middle(Point a, const Point *b) { a.x = (a.x + b->x) / 2; a.y = (a.y + b->y) / 2; return a; }
void move(Point *p, double by) { p->x += by; }
static int secret(int n) { return n * n; }
int *squares(int n) {
    int i, *all = malloc(n * sizeof *all);
    for (i = 0; i < n; i++) all[i] = secret(i);
    return all;
}
char *twice(const char *text) { return strcat(strcpy(malloc(2 * strlen(text) + 1), text), text); }
void upper(char text[]) { for (; *text; text++) *text &= ~32; }
void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }
void flip(int grid[][COLUMNS]) { swap(&grid[0][1], &grid[1][0]); }
size_t longest(char **words, unsigned n) { return n ? strlen(words[n - 1]) : 0; }
Colour other(Colour colour) { return colour == RED ? GREEN : RED; }
float third(float x) { return x / 3; }
#if 0
int unfinished(int n) {
#endif
"""
C_CHECKS = {
    "list": {
        "memory": True,
        "calls": ["l = None; push(l, 1); push(l, 2); l.value; l.next.value; l.next.next; release(l)"],
    },
    "arrays": {"memory": True, "calls": ["squares(4)[:4] -> [0, 1, 4, 9]", "twice('ab') -> 'abab'"]},
    "structs": [
        "middle((0, 0, 'a'), {'x': 3, 'y': 1}) -> {'x': 1.5, 'y': 0.5, 'name': 'a'}",
        "p = Point(1, 2); move(p, 2); move(p, 2); p.x -> 5",
        "p = (1, 2); move(p, 2); p -> {'x': 3, 'y': 2, 'name': ''}",
    ],
    "pointers": [
        "s = 'abc'; upper(s); s -> 'ABC'",
        "a = 1; b = 2; swap(a, b); [a, b] -> [2, 1]",
        "m = [[1, 2], [3, 4]]; flip(m); m -> [[1, 3], [2, 4]]",
        "longest(['a', 'bcd'], 2) -> 3",
    ],
    "numbers": ["other(0) -> 1", "third(1) -> 0.3333333333333333"],
}


@long
def test_c_has_structs_pointers_and_memory_checks_under_a_courses_flags(course):
    model = {"list.c": LIST_C, "list.h": LIST_H}
    build = {"standard": "c90", "flags": ["-Wall", "-Wextra", "-Werror", "-pedantic"]}
    given = {f"model/{name}": text for name, text in model.items()}
    grader = course(list(model), C_CHECKS, given, checked=True, top={"build": build}, model="model")
    assert "secret" not in grader.assignment.starter("c")["list.c"]

    faulty = edited(edited(LIST_C, "free(head); ", ""), "(text) + 1", "(text)")
    result = grader.grade(
        {
            **model,
            "list.c": edited(faulty, "Colour colour)", "char *text, Colour colour)").replace(
                "{ return colour", "{ return *text + colour"
            ),
        }
    )
    assert told(result).keys() == {"list", "arrays", "numbers"}
    assert "never freed" in told(result)["list"]
    assert (line_of(result, "list"), line_of(result, "arrays")) == (5, 21)
    assert told(result)["numbers"] == "`other(0)` can't be called so: Colour other(char *text, Colour colour)"

    broken = grader.grade({**model, "list.c": edited(LIST_C, "return all;\n}", "return all;")})
    assert broken.status == "build_failed"
    assert "deckgrader" not in broken.build.output


SHAPES = """#include <map>
#include <set>
#include <string>
#include <vector>
using namespace std;
#define first_of(x) x[0]
typedef vector<int> Row;
struct Student { string name; int score; };
namespace maths { long power(long base, int n = 2) { return n ? base * power(base, n - 1) : 1; } }
string kind(int) { return "int"; }
string kind(double) { return "double"; }
string kind(const string &) { return "string"; }
map<string, int> tally(const vector<string> &words) {
    map<string, int> counts;
    for (size_t i = 0; i < words.size(); i++) counts[words[i]]++;
    return counts;
}
pair<int, bool> least(set<int> values) { return make_pair(*values.begin(), values.size() > 1); }
void grow(vector<Row> &rows, string &log) { rows.push_back(Row(2, 7)); log += "!"; }
Student best(const vector<Student> &all) { return all.at(1); }
class Shape {
public:
    virtual ~Shape() {}
    virtual double area() const = 0;
    bool larger(const Shape &other) const { return area() > other.area(); }
};
class Square : public Shape {
    double *side;
public:
    Square(double length) : side(new double(length)) {}
    ~Square() { delete side; }
    double area() const;
    double perimeter() const;
};
double Square::area() const { return *side * *side; }
"""
CPP_CHECKS = {
    "overloads": [
        "power(3) -> 9",
        "power(2, 40) -> 2**40",
        "[kind(1), kind(1.5), kind('a')] -> ['int', 'double', 'string']",
    ],
    "containers": [
        "tally(['b', 'a', 'b']) -> {'b': 2, 'a': 1}",
        "least({3, 1}) -> (1, True)",
        "rows = [[1]]; log = 'a'; grow(rows, log); rows -> [[1], [7, 7]]; log -> 'a!'",
        "best([('a', 1), Student('b', 2)]) -> {'name': 'b', 'score': 2}",
    ],
    "objects": {"memory": True, "calls": ["s = Square(2); s.area() -> 4; s.larger(Square(1.5)) -> True"]},
    "declared": ["Square(1).perimeter() -> 4"],
    "thrown": ["best([]).score -> 0"],
}


@long
@pytest.mark.parametrize(
    "build", [{}, {"standard": "c++17", "flags": ["-Wall", "-Wextra", "-Werror", "-pedantic"]}]
)
def test_cpp_has_containers_overloads_and_objects(course, build):
    grader = course("shapes.cpp", CPP_CHECKS, top={"build": build})
    result = grader.grade({"shapes.cpp": edited(SHAPES, "delete side;", "") if build else SHAPES})
    assert told(result).keys() == {"declared", "thrown", *(["objects"] if build else [])}
    assert "needs `perimeter`" in told(result)["declared"]
    assert "uncaught exception std::out_of_range" in told(result)["thrown"]
    assert line_of(result, "thrown") == 20
    assert not build or line_of(result, "objects") == 30


SETUPS = {
    "work.py": (
        "given.py",
        "LIMIT = 3\ndef both(n): return [add(n), add(n + 1)]\n",
        "from given import LIMIT\ndef add(n): return n + LIMIT\n",
    ),
    "work.js": (
        "given.js",
        "const LIMIT = 3;\nconst both = (n) => [n + LIMIT, n + 4];\n",
        "const add = (n) => n + LIMIT;\n",
    ),
    "Work.java": (
        "Given.java",
        "class Given { static final int LIMIT = 3;\n"
        "static int[] both(int n) { return new int[] {Work.add(n), Work.add(n + 1)}; } }",
        "class Work { static int add(int n) { return n + Given.LIMIT; } }",
    ),
    "work.c": (
        "given.c",
        "int add(int);\nint limit = 3;\n"
        "int *both(int n) { static int all[2]; all[0] = add(n); all[1] = add(n + 1); return all; }",
        "extern int limit;\nint add(int n) { return n + limit; }",
    ),
}


@pytest.mark.parametrize("file", [pytest.param(it, marks=[long] * (it != "work.py")) for it in SETUPS])
def test_the_setup_serves_both_the_calls_and_the_program(course, file):
    setup, given, work = SETUPS[file]
    grader = course(file, {"b": ["add(1) -> 4", "both(1)[:2] -> [4, 5]"]}, {setup: given}, setup=setup)
    assert told(grader.grade({file: work})) == {}


MODERN = """#include <array>
#include <optional>
#include <string>
#include <tuple>
#define int long long
class Counter final {
    int count = 0;
public:
    using Count = int;
    auto next() -> Count { return ++count; }
};
std::tuple<int, std::string, bool> split(std::tuple<char, int> it) { return {std::get<1>(it), "a", true}; }
std::optional<int> half(std::optional<int> n) { if (n && *n % 2 == 0) return *n / 2; return {}; }
auto both(const std::array<int, 2> &xs, std::string_view) { return xs; }
template <int N = 2> int times(int n) { return N * n; }
"""


@long
def test_newer_cpp_is_bound_too_and_what_cannot_be_goes_to_a_person(course):
    calls = ["c = Counter(); c.next() -> 1", "split(('x', 2**40)) -> (2**40, 'a', True)"]
    calls += ["[half(4), half(3), half(None)] -> [2, None, None]", "both([1, 2], 'a') -> [1, 2]"]
    grader = course("work.cpp", {"b": calls, "c": ["times(1) -> 2"]}, top={"build": {"standard": "c++17"}})
    result = grader.grade({"work.cpp": MODERN})
    assert [item.outcome for item in result.items] == ["passed", "blocked"]
    assert [(flag.kind, flag.code) for flag in result.flags] == [("review", "not_bound")]
