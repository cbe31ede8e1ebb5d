"""What `grader` and `reference` export is promised to outside assignments. Never remove a name."""

import doctest
import subprocess
import sys

import pytest

import grader
import reference
from tests.guides import ROOT, code_blocks

GUIDE = "python-assignments.md"
PROMISED = {
    grader: "Assignment Check CheckedAssignment Deck Diff Driver Examination Examiner Files Finding Job "
    "Listing Misconception Passes Rule UsageError Verdict verbatim",
    reference: "Card Combination Condition FULL_DECK evaluate parse_cards",
}


@pytest.mark.parametrize("package", PROMISED, ids=lambda package: package.__name__)
def test_the_exports_are_the_promised_ones_and_are_documented(package):
    names, guide = PROMISED[package].split(), (ROOT / "docs" / GUIDE).read_text(encoding="utf-8")
    assert sorted(package.__all__) == names
    for name in names:
        assert getattr(package, name) is not None
        assert name in guide
    assert not hasattr(package, "Sandbox")


@pytest.mark.parametrize(
    ("code", "unloaded"),
    [
        ("import grader.cli; grader.cli.application()", "grader.engine jinja2 yaml babel flask rich"),
        (
            "import pkgutil, reference\n"
            "for each in pkgutil.walk_packages(reference.__path__, 'reference.'): __import__(each.name)",
            "grader",
        ),
    ],
)
def test_what_is_not_imported(code, unloaded):
    check = f"{code}\nimport sys; assert not sys.modules.keys() & {unloaded.split()}"
    subprocess.run([sys.executable, "-c", check], cwd=ROOT, check=True)


def test_the_guides_session_with_the_reference():
    (session,) = code_blocks(GUIDE, "pycon")
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(session, {}, GUIDE, None, 0)
    )
    assert (failed, tried) == (0, 4)
