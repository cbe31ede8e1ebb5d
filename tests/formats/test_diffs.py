"""A diff gives back the text that it was made from."""

import subprocess
from random import Random

import pytest

from grader.formats.diffs import diff_of, patched_files

PIECES = ["a", "b", "\n", "\n", "\n", "-- x", "++ x", "\\", "\f", "한", "@@ -1 +1 @@"]


def pairs(count):
    random = Random(1)
    for _ in range(count):
        before = {name: random.choices(PIECES, k=random.randrange(60)) for name in ("a.c", "my list.h")}
        after = {
            name: [random.choice(PIECES) if random.random() < 0.05 else piece for piece in [*pieces, ""]]
            for name, pieces in before.items()
        }
        yield tuple({name: "".join(pieces) for name, pieces in each.items()} for each in (before, after))


def test_any_diff_applies_to_the_sources_that_it_was_made_from():
    for before, after in pairs(500):
        changed = {name: text for name, text in after.items() if text != before[name]}
        assert patched_files(before, diff_of(before, after)) == changed


def test_git_applies_it_too(tmp_path):
    for before, after in pairs(10):
        for name, text in before.items():
            (tmp_path / name).write_bytes(text.encode())
        command = ["git", "apply", "-p0", "--allow-empty"]
        subprocess.run(command, input=diff_of(before, after).encode(), cwd=tmp_path, check=True)
        assert {name: (tmp_path / name).read_bytes().decode() for name in before} == after


def test_only_the_changed_line_of_a_long_file_is_shown_as_changed():
    text = "".join(f"f{number}();\n}}\n" for number in range(200))
    diff = diff_of({"a.c": text + "x\n}\n"}, {"a.c": text + "x;\n}\n"})
    assert diff.endswith(" }\n-x\n+x;\n }\n")


@pytest.mark.parametrize("sources", [{"a.c": "c\n"}, {"b.c": "a\n"}])
def test_a_diff_of_other_sources_is_refused(sources):
    with pytest.raises(ValueError, match="does not fit"):
        patched_files(sources, diff_of({"a.c": "a\n"}, {"a.c": "b\n"}))


def test_a_long_file_of_equal_lines_is_compared_quickly():
    before = {"a.c": "x\n" + "\n" * 30_000}
    after = {"a.c": "y\n" + "\n" * 30_000}
    assert patched_files(before, diff_of(before, after)) == after
