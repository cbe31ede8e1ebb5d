import pytest
from typer.testing import CliRunner

from grader.cli import application
from grader.engine import doctor
from grader.languages.base import MissingToolchain
from grader.languages.cpp.language import Cpp
from grader.languages.python.language import Python
from grader.languages.registry import LANGUAGES
from grader.model.messages import verbatim
from tests.sandbox.bench import need


def run_doctor(*options):
    run = CliRunner().invoke(application(), ["doctor", "--locale", "en", *options], catch_exceptions=False)
    rows = [line for line in run.output.split("\n\n")[0].splitlines() if not line.startswith(" ")]
    return run.exit_code, {row[7:18].strip(): row.split()[0] for row in rows}, run.output


@pytest.fixture
def only_python(monkeypatch):
    monkeypatch.setattr(doctor, "LANGUAGES", {"python": Python})


def test_a_sound_machine(make_bench):
    make_bench("landlock-user")
    code, states, output = run_doctor()
    assert code == 0, output
    assert {*LANGUAGES, "bubblewrap", "g++ 4.8", "gold"} <= set(states)
    assert {states[subject] for subject in ("landlock", "sandbox", "cpp", "python", "sanitizers")} == {"ok"}


def test_one_sandbox_is_enough(make_bench, broken_bubblewrap, only_python):
    make_bench("landlock-user")
    code, states, output = run_doctor()
    assert (code, states["bubblewrap"]) == (0, "note")
    assert "uid map: Permission denied" in output
    assert "user namespaces" in output
    assert "Grading will use landlock" in output


def test_no_sandbox(monkeypatch, only_python):
    monkeypatch.setenv("DECKGRADER_SANDBOX", "none")
    code, states, output = run_doctor()
    assert (code, states["sandbox"], states["python"]) == (1, "FAILED", "ok")
    assert "--no-sandbox" in output


def test_a_cache_that_cannot_be_written(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    code, states, output = run_doctor()
    assert (code, states["cache"]) == (1, "FAILED")
    assert "XDG_CACHE_HOME" in output


def test_a_missing_language_is_only_a_note(monkeypatch, only_python):
    def missing(self):
        raise MissingToolchain(verbatim("Install it."))

    monkeypatch.setattr(Python, "toolchain", missing)
    _, states, output = run_doctor()
    assert states["python"] == "note"
    assert "Install it." in output


def test_a_compiler_that_is_none_or_fails_in_the_sandbox(make_bench, monkeypatch, tmp_path):
    make_bench("landlock-user")
    monkeypatch.setattr(doctor, "LANGUAGES", {"cpp": Cpp})
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    wrapper = tmp_path / "g++"
    code, states, output = run_doctor("--compiler", str(wrapper))
    assert (code, states["cpp"]) == (1, "FAILED")
    assert "is not a program" in output

    (tmp_path / "settings").write_text(f"real={need('g++', 'g++')}\n")
    wrapper.write_text(f'#!/bin/sh\n. {tmp_path}/settings\nexec $real "$@"\n')
    wrapper.chmod(0o755)
    code, states, output = run_doctor("--compiler", str(wrapper))
    assert (code, states["cpp"]) == (1, "FAILED")
    assert "not a wrapper" in output


def test_a_compiler_that_builds_a_lone_file_but_no_starter(monkeypatch, tmp_path):
    monkeypatch.setattr(doctor, "LANGUAGES", {"cpp": Cpp})
    wrapper = tmp_path / "g++"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *shared-1.o*) exit 1;; esac\nexec {need("g++", "g++")} "$@"\n'
    )
    wrapper.chmod(0o755)
    code, states, _ = run_doctor("--compiler", str(wrapper))
    assert (code, states["cpp"]) == (1, "FAILED")
