from dataclasses import replace

import pytest

from grader.languages.base import Driver
from grader.model.errors import GraderError

PLAYER = "public class Player {\n    int check() { return 1; }\n}"
DRIVER = Driver(
    bound={
        "Harness.java": "class Harness { public static void main(String[] a) {"
        "Out.say(new Player().check()); } }"
    },
    shared={"Out.java": 'class Out { static void say(int n) { System.out.print("패 " + n); } }'},
    entry="Harness",
    starter={"Player.java": PLAYER},
)


def test_packages_and_misnamed_files_make_no_difference(build):
    sources = {
        "src/kr/poker/Player.java": """package kr.poker;
            import kr.poker.rules.*;
            import static kr.poker.rules.Ranks.ACE;
            public class Player { int check() { return ACE + kr.poker.rules.Ranks.ACE; } }""",
        "ranks (1).java": "package kr.poker.rules;\npublic final class Ranks { public static int ACE = 14; }",
    }
    assert build("java", sources, DRIVER).output() == "패 28"


def test_a_whole_program_starts_at_its_main_class(build):
    source = """class Card {}
        public class Game {
            static class Seat {}
            public static void main(String[] arguments) { System.out.print("played"); }
        }"""
    assert build("java", source).output() == "played"


def test_an_exception_is_placed_in_the_students_file(build):
    source = PLAYER.replace("return 1", "return new java.util.ArrayList<Integer>().get(3)")
    crash = build("java", {"Player.java": source}, DRIVER).crash()
    assert crash.cause.startswith("java.lang.IndexOutOfBoundsException")
    assert (crash.place.file, crash.place.line) == ("Player.java", 2)
    assert crash.report.count("\tat") == 1


def test_a_compile_error_has_a_place_and_a_hint(build):
    built = build(
        "java", {"Player.java": "package a;\n" + PLAYER.replace("return", "List<Integer> l; return")}, DRIVER
    )
    assert built.refused
    assert built.first_error == ("Player.java", 3)
    assert "import java.util.List;" in built.hints


def test_a_renamed_method_is_explained(build):
    built = build("java", {"Player.java": PLAYER.replace("check", "test")}, DRIVER)
    assert built.refused
    assert "course's code cannot use them" in built.hints


def test_a_broken_driver_is_not_the_students_fault(build):
    with pytest.raises(GraderError, match="course's driver"):
        build(
            "java",
            {"Player.java": PLAYER},
            replace(DRIVER, bound={"Harness.java": "class Harness { Nothing n; }"}),
        )


def test_two_packages_may_each_have_a_class_of_one_name(build):
    util = "package NAME;\npublic class Util { public static int get(int n) { return 60 / (n - ZERO); } }"
    sources = {
        "a/Util.java": util.replace("NAME", "a").replace("ZERO", "0"),
        "a/b/Util.java": util.replace("NAME", "a.b").replace("ZERO", "4"),
        "Main.java": """import a.*; import a.b.Util;
            public class Main { public static void main(String[] arguments) {
                System.out.print(a.Util.get(6) + " " + Util.get(6));
                Util.get(4);
            } }""",
    }
    built = build("java", sources)
    assert built.run().stdout == b"10 30"
    assert built.crash().place.file == "a/b/Util.java"


@pytest.mark.parametrize(
    "method", ["static void Main(String[] a)", "void main(String[] a)", "static void main()"]
)
def test_a_main_that_java_would_not_start_is_pointed_out(build, method):
    built = build("java", f"public class Main {{\n    public {method} {{}}\n}}")
    assert built.refused
    assert built.first_error == ("Main.java", 2)
    assert "public static void main(String[] args)" in built.hints
