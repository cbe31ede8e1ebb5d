"""Every sample gets the verdict that it is labelled with."""

import pytest

from tests.calls.samples import ASSIGNMENTS, item, parameters, quick_if, sample_named
from tests.corpus import lost_items, mistakes, recorded, solutions, summary

# The words of the summary, and of the line that it points to.
FAULTS = {
    ("card_judge", "throws_on_too_few"): ("crashed: TypeError", "ranks[9]"),
    ("card_judge", "exits_on_error"): ("ended the whole program", "process.exit"),
    ("card_judge", "raises_on_too_few"): ("crashed: ValueError", "return max("),
    ("card_judge", "crashes_on_too_few"): ("crashed", "(int *)0"),
    ("special_blackjack", "quit_exits"): ("ended the whole program", "exit()"),
    ("special_blackjack", "throws_on_see_host"): ("std::out_of_range", "host.at(2)"),
    ("draw_poker", "array_too_short"): ("ArrayIndexOutOfBounds", "sets[size]++"),
    ("draw_poker", "exits_when_broke"): ("ended the whole program", "System.exit"),
    ("draw_poker", "hangs_on_a_second_change"): ("did not finish", "while (exchanged"),
}
# A mistake of each kind. The others run under `-m slow`.
QUICK = {
    *("rank_is_the_value", "one_ace_lowered", "any_21_is_blackjack", "host_bust_first", "no_wheel"),
    *("third_pair_no_kicker", "ace_loses_ties", "win_pays_once", "host_stands_on_17", "kickers_ignored"),
    *("suit_not_rounded", "always_the_player", "counts_kept", "raises_on_too_few", "crashes_on_too_few"),
    *("shield_outlasts_round", "half_not_rounded", "quit_exits", "check_never_written", "has_hit_kept"),
    *("seen_ace_of_spades_lost", "hit_twice_ignores_shield", "hangs_on_two_blackjacks"),
    *("last_card_never_dealt", "use_not_consulted", "changes_twice", "changes_after_keeping_all"),
    *("best_so_far", "digits_overlap", "deal_never_written", "array_too_short", "python_skeleton"),
    *("triple_misjudged_among_seven", "static_counts", "constants", "by_the_number_of_cards", "steps_alone"),
}


@pytest.mark.parametrize("sample", parameters(solutions))
def test_a_solution_gets_full_marks(sample, graded):
    result = graded(sample)
    assert (lost_items(result), result.auto_score, result.flags) == ([], result.auto_max, ())


@pytest.mark.parametrize("sample", parameters(mistakes, QUICK))
@pytest.mark.long
def test_a_mistake_is_charged_in_its_item_alone(sample, graded):
    result = graded(sample)
    assert summary(result) == recorded(sample.assignment)[sample.name]
    if sample.at_most is not None:
        assert result.auto_score <= sample.at_most < result.auto_max / 3
        return
    # `also` lists the items that the mistake keeps from being seen to work.
    lost = {name: item(result, name).outcome for name in lost_items(result)}
    assert lost == {sample.charged: "failed", **dict.fromkeys(sample.also, "blocked")}
    finding = item(result, sample.charged).findings[0]
    assert finding.exhibits and finding.replay


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_four_mistakes_in_five_are_named(assignment):
    named = [
        "mistakes" in recorded(assignment)[name] for name, one in mistakes(assignment).items() if one.charged
    ]
    assert sum(named) >= 0.8 * len(named)


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_samples_cover_every_language(assignment, grader_for):
    first, *others = grader_for(assignment).files
    assert sorted(s.language for s in solutions(assignment).values()) == sorted([first, first, *others])
    assert len({sample.charged for sample in mistakes(assignment).values()}) > 15


@pytest.mark.parametrize(("assignment", "name"), [quick_if(each[1] in QUICK, *each) for each in FAULTS])
def test_a_fault_points_to_its_line(assignment, name, graded):
    sample = sample_named(assignment, name)
    finding = item(graded(sample), sample.charged).findings[0]
    words, code = FAULTS[assignment, name]
    assert words in finding.summary.say()
    assert code in sample.files[finding.place.file].decode().splitlines()[finding.place.line - 1]


@pytest.mark.parametrize(
    ("assignment", "name"),
    [("card_judge", "hangs_on_two_blackjacks"), quick_if(False, "special_blackjack", "hangs_on_discard")],
)
def test_a_hang_points_into_the_students_file(assignment, name, graded):
    sample = sample_named(assignment, name)
    finding = item(graded(sample), sample.charged).findings[0]
    assert "did not finish" in finding.summary.say()
    assert finding.place.file in sample.files


def test_a_finding_says_that_the_shield_was_up(graded):
    result = graded(sample_named("special_blackjack", "hit_twice_ignores_shield"))
    assert "Effect 1 was still in force." in item(result, "special.hit_twice").findings[0].summary.say()


def test_a_blocked_item_names_its_cause(graded):
    result = graded(sample_named("draw_poker", "deal_never_written"))
    assert "“The deal”" in item(result, "rounds.cards").cause.say()


@pytest.mark.slow
@pytest.mark.parametrize("seed", ["one", "two", "three"])
@pytest.mark.parametrize("sample", [*parameters(solutions), *parameters(mistakes)])
def test_the_verdict_holds_under_any_seed(sample, seed, graded, grade_sample, rubric_with):
    rubric = rubric_with(sample.assignment, hidden={"seed": seed})
    assert lost_items(graded(sample)) == lost_items(grade_sample(sample, rubric))
