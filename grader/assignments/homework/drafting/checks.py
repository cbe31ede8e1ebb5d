"""The checks of a first rubric."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.assignments.homework.drafting.folder import CourseFolder
from grader.languages.frameworks import UnitTest

Checks = dict[str, dict[str, object]]  # by the last part of the item's id
MOST_GROUPS = 12
GUESSED_INPUT = "3\n1 2 3"


def from_inputs(course: CourseFolder) -> Checks:
    """One for each folder or, in a lone folder, for each way in which the names start."""
    folders = list(dict.fromkeys(file.parent for file in course.inputs))
    if not folders:
        return {"example": {"cases": [GUESSED_INPUT]}}
    if folders == [course.root]:  # which holds more than cases, so the rubric can't name it whole
        return {"cases": {"cases": [_paired(file) for file in course.inputs]}}
    folders = [folder for folder in folders if folder != course.root]
    starts = sorted({re.sub(r"[\d_-]*$", "", file.stem) for file in course.inputs})
    apart = not any(one != other and other.startswith(one) for one in starts for other in starts)
    if (
        {file.parent for file in course.inputs} == {folders[0]}
        and apart
        and 1 < len(starts) <= min(MOST_GROUPS, len(course.inputs) / 2)
    ):
        return {start: {"folder": folders[0], "match": f"{start}*"} for start in starts}
    outermost = [folder for folder in folders if not set(folder.parents) & set(folders)]
    loose = [_paired(file) for file in course.inputs if file.parent == course.root]
    checks: Checks = {str(folder.relative_to(course.root)): {"folder": folder} for folder in outermost}
    return checks | ({"other cases": {"cases": loose}} if loose else {})


def _paired(file: Path) -> dict[str, Path]:
    output = file.with_suffix(".out")
    return {"input_file": file, **({"output_file": output} if output.exists() else {})}


def from_tests(tests: Sequence[UnitTest]) -> Checks:
    """One for each suite if there are several, or else for each first word of the tests' names."""
    groups: dict[str, list[str]] = defaultdict(list)
    has_suites = len({test.suite for test in tests}) > 1
    for test in (each for each in tests if not each.is_disabled):
        own = re.split(r"::|\.", test.name)[-1] if test.suite else test.name
        if has_suites and test.suite:
            groups[re.sub(r"^Test_*|_*Tests?$", "", test.suite)].append(test.name.removesuffix(own))
        else:
            groups[re.findall(r"(?:test_*)?([A-Z]?[a-z0-9]+|\w*)", own)[0]].append(own)
    patterns = {}
    for word, names in groups.items():
        start = os.path.commonprefix(names)  # noqa: RUF071 - they are not paths
        taken = any(name.startswith(start) for other in groups if other != word for name in groups[other])
        whole = [f"{name}*" if name.endswith((".", "::")) else name for name in dict.fromkeys(names)]
        patterns[word or "tests"] = whole if taken else [f"{start}*"]
    return {word: {"tests": each} for word, each in patterns.items()}
