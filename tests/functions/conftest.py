import json
from itertools import count

import pytest

from grader.engine.course import check_course
from tests.handins import write_files


@pytest.fixture
def course(tmp_path, grader_for):
    """The grader of a rubric whose checks are given by name, each as a list of calls or in full."""
    numbers = count()

    def make(file, checks, given=None, checked=False, top=None, **rules):
        checks = {
            f"a.{name}": each if isinstance(each, dict) else {"calls": each} for name, each in checks.items()
        }
        rules = {"files": [file] if isinstance(file, str) else file, "checks": checks, **rules}
        stated = {"format": 1, "assignment": "functions", "items": dict.fromkeys(checks, 1), "rules": rules}
        name = f"rubric{next(numbers)}.yaml"
        write_files(tmp_path, {**(given or {}), name: json.dumps({**stated, **(top or {})}, indent=1)})
        grader = grader_for(tmp_path / name)
        if checked:
            check_course(grader)
        return grader

    return make


def told(result):
    """What is said of each failed item."""
    assert result.status == "graded", result.build.output if result.build else result.cause
    failed = (item for item in result.items if item.outcome != "passed")
    return {item.id[2:]: item.findings[0].summary.say() for item in failed}


def finding(result, name):
    return next(item for item in result.items if item.id == f"a.{name}").findings[0]


def line_of(result, name):
    return finding(result, name).place.line
