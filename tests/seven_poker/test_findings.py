"""A finding is small, names the mistake, and replays."""

import pytest

from grader.assignments.seven_poker.codes import encode, listed
from grader.assignments.seven_poker.explain import making
from grader.model.findings import Cards, Comparison
from reference.cards import parse_cards
from tests import corpus
from tests.seven_poker.variants import sources

pytestmark = pytest.mark.usefixtures("short_schedule")

MISTAKES = corpus.mistakes("seven_poker")


def only_finding(result):
    (finding,) = [finding for item in result.items for finding in item.findings]
    return finding


def test_a_misconception_that_other_answers_contradict_is_not_named(grade_sources):
    some_wheels = "counts[14] && counts[2] && counts[3] && counts[4] && counts[5] && counts[9] + counts[11]"
    result = grade_sources(
        sources(
            (
                "    }\n    return 0;\n}\n\n// The highest rank but",
                f"    }}\n    return {some_wheels} ? 2 : 0;\n}}\n\n// The highest rank but",
            )
        )
    )
    (straight,) = [item for item in result.items if item.id == "hand.straight"]
    assert straight.outcome == "failed"
    assert straight.findings[0].mistake is None


def test_the_example_is_the_smallest_and_its_command_replays_it(grade_sample, run_grade, tmp_path):
    sample = MISTAKES["wheel_is_a_straight"]
    finding = only_finding(grade_sample(sample))
    assert "A-2-3-4-5" in finding.mistake.say()
    cards, comparison = finding.exhibits
    assert isinstance(cards, Cards) and sorted(card[1:] for card in cards.cards) == [*"2345A"]
    assert isinstance(comparison, Comparison) and comparison.fields[0].observed == "STRAIGHT"
    played = run_grade("play", "--case", finding.replay, "--against", sample.write(tmp_path / "work"))
    assert "Straight, num" in played.stdout and "Top, num A" in played.stdout


def test_a_second_game_fault_is_shown_in_two_games(grade_sources):
    finding = only_finding(grade_sources(sources(("    bank = 0;\n", ""))))
    assert finding.replay.count('"dies"') <= 2
    assert finding.summary.say().startswith("In game 2 of a series")


def test_a_private_seed_gives_other_games_and_is_not_stored(grader_for, tmp_path):
    (rubric := tmp_path / "course.yaml").write_text(
        "format: 1\nextends: seven_poker\nhidden: {seed: hush-4711}\n"
    )
    sample = MISTAKES["wheel_is_a_straight"]
    public, private = (sample.graded_by(grader_for(name)) for name in ("seven_poker", str(rubric)))
    assert public.public_cases and not private.public_cases
    assert [item.checked for item in public.items] != [item.checked for item in private.items]
    assert "hush-4711" not in repr(private)


def test_grading_twice_gives_the_same_result(grade_sample):
    sample = MISTAKES["ai_judged_by_table"]
    assert grade_sample(sample) == grade_sample(sample)


@pytest.mark.slow
def test_thorough_finds_a_fault_in_one_class_of_hand(grade_sources):
    one_class = (
        "if (ranks[2] == 2 && ranks[7] && ranks[8] && ranks[11] && ranks[12] && ranks[13]) top = two = 3;"
    )
    odd = sources(("    // From the best combination down.", one_class))
    assert corpus.lost_items(grade_sources(odd)) == []
    assert corpus.lost_items(grade_sources(odd, thorough=True)) == ["hand.one_pair"]
    assert corpus.lost_items(grade_sources(sources(), thorough=True)) == []


@pytest.mark.parametrize(
    ("hand", "marked"),
    [
        ("S2 H9 DK", "DK"),
        ("S2 H2 S9 H9 SK HK D3", "S9 H9 SK HK"),
        ("S2 H3 D4 C5 S6 H7 SK", "H3 D4 C5 S6 H7"),
        ("S2 S4 S6 S8 S10 SQ HQ", "S4 S6 S8 S10 SQ"),
        ("S5 H5 D5 S3 H3 S9 H9", "S5 H5 D5 S9 H9"),
        ("S10 SJ SQ SK SA HA S2", "S10 SJ SQ SK SA"),
    ],
)
def test_the_cards_that_make_a_combination_are_marked(hand, marked):
    assert listed(making(encode(parse_cards(hand)))) == marked
