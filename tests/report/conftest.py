from functools import cache

import pytest

from tests import corpus

GAMES = ("seven_poker", "card_judge", "special_blackjack", "draw_poker", "tic_tac_toe")
# The first fails in the sample game too, and the second has a mistake that names a combination.
SEVEN_POKER = ("dealt_in_falling_order", "pairs_swapped")


@pytest.fixture(scope="session", params=GAMES)
def game(request):
    return request.param


@pytest.fixture(scope="session")
def faulty_results(grade_sample):
    """Those of two samples of a game, graded once."""

    @cache
    def graded(game):
        samples = corpus.mistakes(game)
        charged = [name for name, sample in samples.items() if sample.charged]
        names = SEVEN_POKER if game == "seven_poker" else (charged[0], charged[len(charged) // 2])
        return [grade_sample(samples[name]) for name in names]

    return graded
