from grader.sandbox.base import Limits

VISUAL_STUDIO = r"""
#include "stdafx.h"
#include <Windows.h>
#include <SDKDDKVer.h>
#include <conio.h>
#include <locale>
using namespace std;
int index = 2;
char random = 'r';
void main(void) {
    setlocale(LC_ALL, "Russian");
    locale::global(locale("rus"));
    SetConsoleCP(1251);
    SetConsoleOutputCP(1251);
    HANDLE console = GetStdHandle(STD_OUTPUT_HANDLE);
    SetConsoleTextAttribute(console, FOREGROUND_RED | FOREGROUND_INTENSITY);
    COORD corner = {0, 0};
    SetConsoleCursorPosition(console, corner);
    system("cls");
    Sleep(600000);
    system("pause");
    if (index) _getch();
    char name[8], copy[16], mark;
    int number;
    scanf_s("%7s %c %d", name, 8, &mark, 1, &number);
    strcpy_s(copy, name);
    strcat_s(copy, sizeof copy, "!");
    sprintf_s(name, "%d", number + index);
    printf_s("Ход %s %c %s %c %d", copy, mark, name, random, _getch());
    if (number) return;
    cout << "not reached";
}
"""


def test_visual_studio_code_runs_unchanged_where_allowed(build):
    built = build("cpp", VISUAL_STUDIO, allow_windows_code=True)
    assert built.output(b"kim X 5\n") == "Ход kim! X 7 r 13"
    assert built.flags == ["windows_code"]


def test_elsewhere_the_cause_is_named(build):
    built = build("cpp", VISUAL_STUDIO)
    assert built.refused
    assert "stdafx.h exists only on Windows" in built.hints


def test_includes_that_visual_studio_makes_needless_are_supplied(build):
    source = '#include <iostream>\nint main() { system("cls"); std::cout << strlen("ab"); }'
    assert build("cpp", source, allow_windows_code=True).output() == "2"


def test_portable_code_is_left_alone(build):
    built = build("cpp", "// void main(\nint main() {}", allow_windows_code=True)
    assert (built.output(), built.flags) == ("", [])


def test_on_a_terminal_the_screen_is_cleared_and_single_keys_are_read(build, sandbox):
    source = """#include <windows.h>
        #include <conio.h>
        int main() {
            system("CLS");
            COORD at = {4, 2};
            SetConsoleCursorPosition(GetStdHandle(STD_OUTPUT_HANDLE), at);
            printf("got %c", _getch());
        }"""
    program = build("cpp", source, allow_windows_code=True).build.program
    with sandbox.spawn(program.command(Limits(cpu_seconds=10))) as terminal:
        assert terminal.read() == b"\x1b[H\x1b[2J\x1b[3;5H"
        terminal.send("y")
        assert terminal.read() == b"got y"


def test_a_cyrillic_character_literal_is_one_char(build):
    source = "#include <cstdio>\nint main() { char c = 'Х'; printf(\"Ход %c %d\", c, c == 'Х'); }"
    assert build("cpp", source).output() == "Ход Х 1"


def test_an_array_sized_for_cp949_holds_its_string(build):
    source = """#include <cstdio>
        char suits[2][3] = {"♠", "하"};
        int main() { printf("%s%s", suits[0], suits[1]); }"""
    assert build("cpp", source).output() == "♠하"
