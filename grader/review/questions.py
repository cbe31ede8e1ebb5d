"""Where several things could be the work, a person chooses: among uploads, or among files in one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePath
from urllib.parse import unquote

from grader.gradebook.marks import VERSION_QUESTION, unified_diff
from grader.gradebook.store import Handin
from grader.model.messages import Message, msg
from grader.model.result import Result
from grader.review.session import Session

MOST_COMPARED = 5


@dataclass(frozen=True)
class Question:
    subject: str
    text: Message
    candidates: Mapping[str, str]  # what to store, and what to call it
    answer: str | None
    open: bool  # whether grading waits for the answer
    diffs: Mapping[str, str]  # the second candidate and those after it, each against the first


def questions(session: Session, result: Result) -> Iterator[Question]:
    student = session.batch().students.get(result.student_id)
    if not student or not student.handin:
        return
    if len(student.versions) > 1:
        versions = {version.sha256: _label(version) for version in student.versions}
        sources = {_label(each): session.opened(each).sources for each in student.versions[:MOST_COMPARED]}
        answer = None if student.doubt else student.handin.sha256
        text = msg("Which version counts?")
        yield Question(f"choice:{VERSION_QUESTION}", text, versions, answer, answer is None, _diffs(sources))
    preferred = session.marks().chosen_files(result.student_id)
    if student.doubt or not (preferred or result.status == "needs_review"):
        return
    for name, paths in session.opened(student.handin, preferred).rivals.items():
        settled = preferred - set(paths)
        sources = {
            path: session.opened(student.handin, settled | {path}).sources for path in paths[:MOST_COMPARED]
        }
        answer = next((path for path in paths if path in preferred), None)
        text = msg("Which file is {name}?", name=name)
        candidates = {path: path for path in paths}
        yield Question(f"choice:file:{name}", text, candidates, answer, answer is None, _diffs(sources))


def _label(version: Handin) -> str:
    time = f" {version.submitted_at:%Y-%m-%d %H:%M}" if version.submitted_at else ""
    inbox = PurePath(unquote(version.path)).parts[-1 if version.members else -2 :][:1]
    return f"{PurePath(*inbox, version.name)}{time} ({version.sha256[:6]})"


def _diffs(sources: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    first, base = next(iter(sources.items()))
    return {
        f"{first} → {label}": "\n".join(
            diff
            for name in {**base, **other}
            if (diff := unified_diff(name, base.get(name, ""), other.get(name, "")))
        )
        for label, other in islice(sources.items(), 1, None)
    }
