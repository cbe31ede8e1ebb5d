"""Deck files, their goldens, and the replay of a finding."""

import pytest

from grader.engine.course import replay
from grader.model.errors import UsageError
from grader.rubric.decks import deck_files, parse_deck
from grader.rubric.loading import load_rubric
from tests.calls.samples import ASSIGNMENTS, item, quick_if, sample_named

REPLAYED = {
    "card_judge": ("counting", "counts_kept", "ace_loses_ties", "host_bust_first", "raises_on_too_few"),
    "special_blackjack": ("round_object", "shield_outlasts_round", "half_not_rounded", "quit_exits"),
    "draw_poker": ("python", "use_not_consulted", "changes_twice", "best_so_far", "push_loses"),
}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_decks_match_their_goldens(assignment):
    rubric = load_rubric(assignment)
    files = deck_files(rubric)
    assert files and [file.name for file in files if not replay(file, rubric).agrees] == []


@pytest.mark.parametrize(
    ("assignment", "name"),
    [quick_if(name in REPLAYED[each][1:3], each, name) for each in REPLAYED for name in REPLAYED[each][1:]],
)
@pytest.mark.long
def test_a_findings_deck_shows_the_mistake_and_only_in_its_author(assignment, name, graded, grader_for):
    mistake, solution = sample_named(assignment, name), sample_named(assignment, REPLAYED[assignment][0])
    grader = grader_for(assignment)
    deck = parse_deck(item(graded(mistake), mistake.charged).findings[0].replay, "--case", grader.rubric)
    for sample in (mistake, solution):
        with grader.built(grader.assignment, sample.language, graded(sample).sources) as (_, job):
            diff = grader.assignment.replay(deck, job)
        assert diff.expected and (diff.expected == diff.observed) == (sample is solution)


@pytest.mark.parametrize(
    ("assignment", "keys", "words"),
    [
        ("card_judge", "game: poker, player: SA SA, opponent: S2", "SA is there twice"),
        (
            "card_judge",
            "game: poker, player: SA S2 S3, opponent: H2, community: D2 D3 D4 D5 D6",
            "at most seven",
        ),
        ("card_judge", "game: blackjack, player: SA, opponent: S2 S3", "at least two"),
        ("special_blackjack", "rounds: [{cards: SA, buttons: split}]", "'split' is no button"),
        ("special_blackjack", "rounds: [{cards: SA, buttons: bet}]", "'bet' is no button"),
        ("special_blackjack", "rounds: [{cards: S1, buttons: hit}]", "'S1' is no card"),
        ("special_blackjack", "specials: {1: SA, 2: SA}, rounds: [{cards: SA, buttons: hit}]", "twice"),
        ("special_blackjack", "specials: {3: SA}, rounds: [{cards: SA, buttons: hit}]", "can't be `3`"),
        ("draw_poker", "rounds: [{user: SA S2 S3 S4 S5}]", "five cards each"),
        ("draw_poker", "rounds: [{change: [5]}]", "less than 5"),
        ("draw_poker", "rounds: []", "rounds"),
    ],
)
def test_a_bad_deck_is_refused_in_plain_words(assignment, keys, words):
    with pytest.raises(UsageError, match=words):
        parse_deck(f"{{format: 1, {keys}}}", "deck", load_rubric(assignment))
