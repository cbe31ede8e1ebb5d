"""Python and JavaScript."""

import pytest

from grader.languages.base import Driver
from grader.model.errors import GraderError


@pytest.mark.parametrize(
    ("language", "source", "hint"),
    [
        ("python", 'x = 1\nprint "hello"', "Python 2"),
        ("python", "if 1:\n\tif 1:\n        pass", "tabs and spaces"),
        ("python", "x = 1\n  y = 2", "indented alike"),
        ("python", "x = 1\nprint(“a”)", "only looks like code"),
        ("python", "x = 1\nreturn x", ""),
        ("javascript", "let x;\nlet y = “a”;", "only looks like code"),
        ("javascript", "let x;\nexport function f() {}", "plain script"),
        ("javascript", "let x;\nfunction f() {", "never closed"),
    ],
)
def test_a_syntax_error_fails_the_build_with_its_line(build, language, source, hint):
    built = build(language, source)
    assert built.refused
    assert built.first_error[1] == source.count("\n") + 1
    assert hint in built.hints


@pytest.mark.parametrize("source", ["x = 1\0", "x = " + "(" * 5000, "x = " + "1+" * 200_000 + "1"], ids=len)
def test_python_that_defeats_the_parser_is_a_verdict(build, source):
    assert build("python", source).build.program is None


@pytest.mark.parametrize("module", ["reference", "grader", "msgspec"])
def test_python_has_only_the_standard_library(build, module):
    built = build("python", f"import json\nimport {module}")
    assert built.crash().cause == f"ModuleNotFoundError: No module named '{module}'"
    assert [(flag.code, flag.place.line) for flag in built.build.flags] == [("missing_module", 2)]


def test_python_starts_as_a_person_would_start_it(build):
    sources = {
        "board.py": "# -*- coding: cp949 -*-\nNAME = '판'\nif __name__ == '__main__':\n    print(0)",
        "game.py": "\ufeffimport board, sys\nprint(__name__, board.NAME, input(), sys.argv[1:])\nexit()",
    }
    assert build("python", sources).output("수\n".encode()) == "__main__ 판 수 []\n"


def test_a_broken_file_that_nothing_loads_costs_nothing(build):
    driver = Driver(bound={"harness.py": "import game\nprint(game.X)"}, entry="harness.py")
    assert (
        build("python", {"game.py": "X = 1", "old.py": "print 1", "harness.py": "?"}, driver).output()
        == "1\n"
    )
    assert build("python", {"game.py": "import old", "old.py": "print 1"}, driver).first_error == (
        "old.py",
        1,
    )


def test_a_traceback_is_trimmed_to_the_students_files(build):
    driver = Driver(shared={"harness.py": "import game\ngame.play()"}, entry="harness.py")
    source = "import json\ndef play():\n    read()\ndef read():\n    json.loads('{')"
    crash = build("python", {"game.py": source}, driver).crash()
    assert crash.cause.startswith("json.decoder.JSONDecodeError")
    assert (crash.place.file, crash.place.line) == ("game.py", 5)
    assert crash.report.count("File") == crash.report.count('File "game.py"') == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return hand.cards.length;", "TypeError"),
        ("return play(hand);", "RangeError"),
        ("throw 'no cards';", "no cards"),
    ],
)
def test_a_javascript_crash_is_placed_in_the_students_file(build, body, cause):
    driver = Driver(shared={"harness.js": "require('./game.js').play({});"}, entry="harness.js")
    crash = build(
        "javascript", {"game.js": f"exports.play = play;\nfunction play(hand) {{ {body} }}"}, driver
    ).crash()
    assert crash.cause.startswith(cause)
    assert (crash.place.file, crash.place.line) == ("game.js", 2)
    assert "harness" not in crash.report


def test_a_javascript_driver_scripts_chance(build):
    main = """const runtime = require("deckgrader_runtime");
        runtime.scriptRand([2 ** 30], 1);
        console.log(require("./game.js")(), runtime.randCalls());"""
    driver = Driver(shared={"harness.js": main}, entry="harness.js")
    assert (
        build("javascript", {"game.js": "module.exports = () => Math.random();"}, driver).output()
        == "0.5 1\n"
    )


@pytest.mark.parametrize("part", ["shared", "bound"])
@pytest.mark.parametrize(("language", "name"), [("python", "harness.py"), ("javascript", "harness.js")])
def test_a_broken_driver_is_not_the_students_fault(build, language, name, part):
    with pytest.raises(GraderError, match="course's driver"):
        build(language, "1", Driver(**{part: {name: "("}}, entry=name))
