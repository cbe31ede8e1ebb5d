"""Compilers other than the system's g++. docs/developers/languages.md says how to get each."""

import os
import shutil
from pathlib import Path

import pytest

from tests import corpus
from tests.handins import write_files

CORRECT = {
    f"{folder.parent.name}-{name}": sample
    for folder in sorted(corpus.SUBMISSIONS.glob("*/solutions"))
    if folder.parent.name != "own_kit"
    for name, sample in corpus.solutions(folder.parent.name).items()
    if sample.language == "cpp"
}
# `.ci/run` asks for the slow ones too.
ONE_THEN_ALL = [pytest.param(name, marks=[pytest.mark.slow] * (name != "card_judge-cpp")) for name in CORRECT]
DICE = "#include <iostream>\n#include <random>\nint main() { std::cout << std::random_device()(); }"


@pytest.fixture
def clang():
    return Path(shutil.which("clang++") or pytest.skip("install clang"))


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """Debian's g++ 11, one of whose libraries is renamed so that the system can't have it, as with 4.8's."""
    if not (named := os.environ.get("DECKGRADER_TEST_PACKAGES")):
        pytest.skip("set DECKGRADER_TEST_PACKAGES to where Debian's g++-11 is unpacked")
    root = tmp_path_factory.mktemp("unpacked") / "a folder"
    shutil.copytree(named, root, symlinks=True, ignore=shutil.ignore_patterns("*lto*1*", "cc1", "share"))
    [compiler], [library] = root.rglob("cc1plus"), root.rglob("libisl.so.23")
    compiler.write_bytes(compiler.read_bytes().replace(b"libisl.so.23", b"libisl.so.99"))
    library.rename(library.with_name("libisl.so.99"))
    return root / "usr" / "bin" / "g++-11"


@pytest.mark.parametrize("name", ONE_THEN_ALL)
def test_clang_gives_a_correct_sample_full_marks(grade_sample, clang, name):
    result = grade_sample(CORRECT[name], compiler=clang)
    assert result.compiler.startswith("clang++")
    assert result.auto_score == result.auto_max


def test_clang_runs_on_after_a_missing_return_and_gives_the_usual_hints(build, clang):
    source = '#include <stdio.h>\nint greet() { puts("a"); }\nint main() { greet(); puts("b"); }'
    assert build("cpp", source, compiler=clang).output() == "a\nb\n"
    assert "#include <cstdlib>" in build("cpp", "int main() { return rand(); }", compiler=clang).hints
    assert "cards.h is neither" in build("cpp", '#include "cards.h"', compiler=clang).hints


@pytest.mark.long
def test_an_unpacked_compiler_grades_from_a_relative_path(unpacked, run_grade, tmp_path):
    (tmp_path / "g++").symlink_to(unpacked)
    work = CORRECT["card_judge-cpp"].write(tmp_path / "work")
    assert (
        "g++ 11." in run_grade("check", work, "--rubric", "card_judge", "--compiler", "./g++", code=0).stdout
    )


def test_an_unpacked_compilers_programs_are_repeatable(unpacked, build):
    assert build("cpp", DICE, compiler=unpacked, standard="c++11").output(DECKGRADER_RAND="0,7") == "7"


def test_a_library_that_was_not_unpacked_is_named(run_grade, tmp_path):
    write_files(tmp_path, {"g++": "#!/bin/sh\necho 'cc1plus: libisl.so.15: cannot open' >&2; exit 1\n"})
    (tmp_path / "g++").chmod(0o755)
    assert "libisl.so.15" in run_grade("check", tmp_path, "--compiler", "./g++", code=2).stderr
