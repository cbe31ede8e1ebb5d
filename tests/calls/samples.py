"""The samples of the three assignments, as test parameters."""

from dataclasses import replace

import pytest

from tests.corpus import mistakes, solutions

ASSIGNMENTS = ("card_judge", "special_blackjack", "draw_poker")


def quick_if(quick, *values, **options):
    return pytest.param(*values, marks=() if quick else pytest.mark.slow, **options)


def parameters(find, quick=None):
    """If `quick` is given, the samples that it does not name are slow."""
    return [
        quick_if(quick is None or name in quick, sample, id=f"{assignment}-{name}")
        for assignment in ASSIGNMENTS
        for name, sample in find(assignment).items()
    ]


def sample_named(assignment, name):
    return {**solutions(assignment), **mistakes(assignment)}[name]


def edited(sample, *edits):
    """Each edit is an old text, which occurs once in the sample's files, and a new one."""
    files = dict(sample.files)
    for old, new in edits:
        (name,) = (name for name, text in files.items() for _ in range(text.count(old.encode())))
        files[name] = files[name].replace(old.encode(), new.encode())
    return replace(sample, files=files)


def item(result, name):
    return next(each for each in result.items if each.id == name)
