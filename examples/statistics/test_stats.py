import pytest
from stats import mean, median, mode


def test_mean():
    assert mean([1, 2, 3, 4]) == pytest.approx(2.5)


def test_mean_of_nothing():
    with pytest.raises(ValueError):
        mean([])


@pytest.mark.parametrize(("numbers", "middle"), [([5], 5), ([9, 1, 4, 7, 2], 4), ([8, 1, 2, 5], 3.5)])
def test_median(numbers, middle):
    assert median(numbers) == middle


def test_median_leaves_the_list_alone():
    numbers = [3, 1, 2]
    assert median(numbers) == 2
    assert numbers == [3, 1, 2]


def test_mode():
    assert mode([4, 9, 9, 1]) == 9


def test_mode_of_a_tie():
    assert mode([7, 7, 2, 2, 5]) == 2
