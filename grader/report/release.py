"""What a student may be told."""

import shlex

from msgspec.structs import replace

from grader.gradebook.grade import Grade
from grader.model.findings import Finding


def released(grade: Grade) -> Grade:
    """The grade without the seed or the details of hidden items, so that no template can leak them."""
    items = tuple(
        replace(item, rule=None, findings=(), cause=None, checked=0, wrong=0) if item.hidden else item
        for item in grade.result.items
    )
    return replace(grade, result=replace(grade.result, items=items, seed="", fingerprint=""))


def replay_command(grade: Grade, finding: Finding) -> str | None:
    if finding.replay is None:
        return None
    rubric = ("--rubric", grade.result.rubric) if grade.result.rubric else ()
    return shlex.join(("grade", "play", *rubric, "--case", finding.replay, "--against", grade.file or "."))
