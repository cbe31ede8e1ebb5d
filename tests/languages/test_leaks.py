"""The memory faults that `memory: true` charges, and the honest programs that it must not."""

import pytest

# The first line of input picks the case, so that one build serves all.
C = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct Node { struct Node *next; } *kept;
static struct Node *push(struct Node *next) {
    struct Node *node = malloc(sizeof *node);
    return node->next = next, node;
}
static void leave(void) { exit(0); }
static void tidy(void) { free(kept), kept = 0; }
int main(void) {
    int small[3] = {0}, how = getchar();
    struct Node *list = push(push(0));
    char *text = strdup("abc");
    if (how == 'k') kept = push(push(0));
    if (how == 'a') kept = push(0), atexit(tidy);
    if (how == 'e') leave();
    if (how == 'f') fopen("left open", "w");
    if (how == 'i') small[how - 'f'] = 1;
    if (how == 'o') text[4] = 1;
    if (how == 'c') list->next->next = list;
    if (how != 'l' && how != 'c') free(list->next), free(list);
    if (how == 'u') list->next = 0;
    if (how == 'd') free(list);
    if (how != 's' && how != 'x') free(text);
    if (how == 'x') text = 0, leave();
    return printf("done"), small[0];
}
"""
CPP = """#include <iostream>
#include <map>
#include <memory>
#include <string>
struct Owner { int *data = new int[4]; ~Owner() { delete[] data; } } global;
int main() {
    int how = std::cin.get();
    static std::map<int, std::string> names{{1, std::string(99, 'a')}};
    auto shared = std::make_shared<Owner>();
    Owner *many = new Owner[3];
    try { throw std::runtime_error(names[1]); } catch (const std::exception &) {}
    if (how != 'l') delete[] many;
}
"""
IN_C = {
    "-kaef": None,
    "lc": (6, "2 blocks"),
    "sx": (14, "4 bytes"),
    "i": (19, "Index 3"),
    "o": (20, "outside"),
}


@pytest.mark.parametrize(
    ("language", "source", "faults"),
    [
        ("c", C, {**IN_C, "u": (23, "main.c:22"), "d": (24, "already")}),
        ("cpp", CPP, {"-": None, "l": (10, "4 blocks")}),
    ],
    ids=["c", "cpp"],
)
def test_each_fault_has_its_line_and_what_is_still_reachable_is_no_leak(build, language, source, faults):
    built = build(language, source, debug=True, standard="c++17")
    for cases, expected in faults.items():
        for how in cases:
            errors = built.run(how.encode(), **built.language.memory_environment).stderr.decode()
            fault = built.language.read_memory_fault(errors, built.sources)
            if expected is None:
                assert errors == "", how
            else:
                assert fault and fault.place.line == expected[0] and expected[1] in fault.message.say(), (
                    errors
                )
    assert built.run(b"l").stderr == b""
