"""A language is added by one new package, in a copy of the product in which nothing else is changed."""

import ast
import json
import os
import shutil
import subprocess
import sys

import pytest

from grader.languages.registry import LANGUAGES, SOURCE_SUFFIXES
from tests.guides import ROOT
from tests.handins import write_files

SHELL = """
from grader.languages.base import Build, BuildSettings, Language, Program
from grader.languages.syntax import Lexer, Syntax
from grader.languages.tools import Tools, build_log, write_files


class ShellSettings(BuildSettings, frozen=True):
    unset_is_error: bool = False


class Shell(Language):
    name = "shell"
    suffixes = (".sh",)
    syntax = Syntax(units=suffixes, lexer=Lexer(skipped=r"#[^\\n]*"), highlighter="bash")
    settings_type = ShellSettings
    main_file = "main.sh"
    empty_program = ":\\n"
    hello_program = "echo hello\\n"

    def toolchain(self):
        return "POSIX sh"

    def build(self, sources, driver, folder):
        write_files(folder, sources)
        [script] = sources
        run = Tools(self.sandbox, (), {}).run([["/bin/sh", "-n", script]], folder)
        argv = ("/bin/sh", "-u" if self.settings.unset_is_error else "+u", str(folder / script))
        return Build(Program(argv, folder) if run.succeeded else None, build_log(run.stderr, ()))

    def read_crash(self, report, sources):
        return None


LANGUAGE = Shell
"""
RUBRIC = """\
format: 1
assignment: console
build: {unset_is_error: true}
rules:
  model: model.sh
  files: [double.sh]
  checks: {double.all: {cases: [21, 4]}}
items: {double.all: 10}
"""
RIGHT = "read n\necho $((2 * n))\n"


@pytest.fixture
def grade_with_shell(tmp_path):
    product = tmp_path / "product"
    shutil.copytree(ROOT / "grader", product / "grader")
    for name in ("reference", "rubrics", "reports", "fixtures"):
        (product / name).symlink_to(ROOT / name)
    write_files(product, {"grader/languages/shell/__init__.py": SHELL})
    command = [sys.executable, shutil.copy(ROOT / "grade.py", product)]
    env = {**os.environ, "PYTHONPATH": str(product)}
    return lambda *words: subprocess.run([*command, *words], cwd=tmp_path, env=env, check=True)


def test_work_in_a_new_language_is_found_built_graded_and_highlighted(grade_with_shell, tmp_path):
    work = {
        "2016710501": RIGHT,
        "2016710502": "read n\necho $((n + 2))\n",
        "2016710503": "if then\n",
        "2016710504": ': "$never_set"\n' + RIGHT,
    }
    inbox = {f"inbox/{student}.sh": text for student, text in work.items()}
    write_files(tmp_path, {"rubric.yaml": RUBRIC, "model.sh": RIGHT, **inbox})
    grade_with_shell("batch", "inbox", "--rubric", "rubric.yaml", "--jobs", "1")
    students = tmp_path / "graded" / "students"
    results = [json.loads((students / student / "result.json").read_bytes()) for student in work]
    assert [(result["language"], result["status"], result["auto_score"]) for result in results] == [
        ("shell", "graded", 10),
        ("shell", "graded", 0),
        ("shell", "build_failed", 0),
        ("shell", "graded", 0),
    ]
    assert '<span class="t">echo</span>' in (students / "2016710501" / "report.html").read_text()


def test_only_languages_and_assignments_name_a_language():
    """An assignment names those that it has a kit in."""
    names = {*LANGUAGES, *SOURCE_SUFFIXES} - {".py", "c"}  # the product is in Python, and `c` is any letter
    naming = [
        f"{file}:{node.lineno}"
        for file in (ROOT / "grader").rglob("*.py")
        if not {"languages", "assignments"} & set(file.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert naming == []
