import pytest

from grader.assignments.console.comparing import difference
from grader.assignments.console.rules import Matching

EXACT, TOKENS, NUMBERS = {"compare": "exact"}, {}, {"compare": "numbers"}


@pytest.mark.parametrize(
    ("how", "expected", "observed"),
    [
        (EXACT, "a b\n", "a b\n"),
        (EXACT | {"ignore_case": True}, "Yes\n", "YES\n"),
        (TOKENS, "a b\nc\n", " a\tb c"),
        (TOKENS, "", "\n"),
        ({"tolerance": 0.1}, "mean=0.3, $4", "mean= 0.4, $4.00"),
        ({"tolerance": 0}, "0.0 1000", "-0 1e3"),
        ({"relative_tolerance": 0.01}, "1000", "990"),
        ({"relative_tolerance": 0.01, "tolerance": 0.5}, "0", ".5"),
        (NUMBERS, "Mean: 2.50 of 3\n", "평균은 2.5, 개수는 3."),
        (NUMBERS, "from 3 to 4", "3-4"),
        (NUMBERS, "5", "so...5"),
        ({"pattern": r"sum\D*(\d+)", "ignore_case": True}, "Enter 2:\nsum 7", "Give me 3\nSUM is 7"),
        ({"pattern": r"^x=(\S+)$", "tolerance": 0.01}, "a\nx=1.00\n", "x=0.99\nb"),
        ({"pattern": "error|invalid"}, "error!", "invalid, invalid"),
        ({"pattern": "error"}, "fine", "good"),
    ],
)
def test_outputs_that_agree(how, expected, observed):
    assert difference(expected, observed, Matching(**how)) is None


@pytest.mark.parametrize(
    ("how", "expected", "observed", "told"),
    [
        (EXACT, "a\nb\n", "a\nb \n", r'Line 2 has "b \n" where "b\n" should be.'),
        (EXACT, "a\n", "a", r'Line 1 has "a" where "a\n" should be.'),
        (EXACT, "a\n", "a\n\n", r'Line 2 has "\n" where nothing more should come.'),
        (EXACT, "x" * 200 + "a", "x" * 200 + "b", f'has "…{"x" * 35}b" where'),
        (TOKENS, "a b", "ab", 'Line 1 has "ab" where "a" should be.'),
        (TOKENS, "Yes", "yes", '"yes" where "Yes"'),
        (TOKENS, "3", "3.0", '"3.0" where "3"'),
        (TOKENS, "a b", "a", 'The output ends where "b" should come.'),
        ({"tolerance": 0.1}, "0.3", "0.41", '"0.41" where "0.3"'),
        ({"tolerance": 0.1}, "0.3", "nan", '"nan" where "0.3"'),
        ({"tolerance": 0.1}, "1", "1e999999999", "where"),
        ({"tolerance": 0.1}, "min 1", "max 1", '"max" where "min"'),
        (NUMBERS, "-5", "is 5", '"5" where "-5"'),
        (NUMBERS, "1 2", "2 1", '"2" where "1"'),
        (NUMBERS, "9" * 40, "9" * 39 + "8", "where"),
        (NUMBERS, "1", "1" + " unrelated\n" * 20_000, "far longer"),
        ({"pattern": r"sum (\d+)"}, "sum 7", "\nsum 8", 'Line 2 has "8" where "7" should be.'),
        ({"pattern": r"sum (\d+)"}, "sum 7", "sum 7 sum 8", "nothing of the kind"),
        ({"pattern": "error"}, "error", "fine", 'lacks something like "error"'),
        ({"pattern": "error"}, "fine", "error", "nothing of the kind"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_outputs_that_differ(how, expected, observed, told):
    assert told in difference(expected, observed, Matching(**how)).say()


def test_a_check_takes_from_the_rubric_what_it_does_not_state():
    usual = Matching(pattern="(x)", tolerance=0.5, ignore_case=True)
    assert Matching(tolerance=0).over(usual) == Matching(
        compare="pattern", pattern="(x)", tolerance=0, ignore_case=True
    )
    assert Matching(compare="exact").over(usual) == Matching(compare="exact", ignore_case=True)
    assert Matching(pattern="y").over(Matching(compare="exact")).mode == "pattern"
