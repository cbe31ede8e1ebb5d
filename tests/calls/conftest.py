from functools import cache

import pytest
import yaml

from grader.languages.base import MissingToolchain


@pytest.fixture(scope="session")
def needs(grader_for):
    """Skips a test whose language is not installed."""

    def needs(assignment, language):
        try:
            grader_for(assignment).language(language).toolchain()
        except MissingToolchain as missing:
            pytest.skip(str(missing))

    return needs


@pytest.fixture(scope="session")
def graded(grade_sample, needs):
    """A sample's result under its own rubric, worked out once."""
    samples = {}

    @cache
    def result(key):
        return grade_sample(samples[key])

    def graded(sample):
        needs(sample.assignment, sample.language)
        samples[key := (sample.assignment, sample.name)] = sample
        return result(key)

    return graded


@pytest.fixture
def rubric_with(tmp_path):
    """The path of a rubric that extends a built-in one."""

    def write(assignment, **keys):
        path = tmp_path / f"rubric{len(list(tmp_path.iterdir()))}.yaml"
        path.write_text(yaml.safe_dump({"format": 1, "extends": assignment, **keys}))
        return str(path)

    return write
