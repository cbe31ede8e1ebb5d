"""Chooses which of a student's versions counts, under the rubric's late policy."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Generic, Protocol, TypeVar

from grader.formats.file_names import listed
from grader.intake.archives import Contents
from grader.intake.submission import PackedUpload
from grader.intake.unreadable import Unreadable
from grader.model.findings import Flag
from grader.model.messages import Message, msg
from grader.rubric.late_policy import LatePolicy


class Version(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def place(self) -> str: ...

    @property
    def content(self) -> str: ...  # its `content_digest`

    @property
    def submitted_at(self) -> datetime | None: ...


V = TypeVar("V", bound=Version)


@dataclass(frozen=True)
class Selection(Generic[V]):
    chosen: V
    versions: tuple[V, ...]  # the earliest copy of each content, the chosen one first
    flags: tuple[Flag, ...] = ()
    doubt: Message | None = None  # set when a person must choose: `needs_review`


def content_digest(packed: PackedUpload) -> str:
    """The same for the same files, however and whenever they were packed."""
    contents = Contents()
    try:
        contents.unpack(packed.data)
        while contents.unpack_inner()[0]:
            pass
    except Unreadable:
        return packed.sha256
    digest = hashlib.sha256()
    for member in sorted(contents.members.values(), key=lambda member: (len(member.parts), member.parts)):
        digest.update(member.name.encode() + hashlib.sha256(member.data or b"").digest())
    return digest.hexdigest() if contents.members else packed.sha256


def choose_version(
    versions: Sequence[V],
    late: LatePolicy | None,
    extension: str = "",
    earned: Callable[[V], float | None] | None = None,
) -> Selection[V]:
    """`earned` gives a version's automatic score, which only `counts: best` asks for."""
    history = _History(versions, late, extension)
    if len(history.distinct) == 1:
        return Selection(history.distinct[0], (history.distinct[0],))
    if late and late.counts == "best" and earned and (best := _best(history, late, earned)):
        return best
    return _latest(history)


class _History(Generic[V]):
    """One student's versions in order of time, with the untimed ones first."""

    def __init__(self, versions: Sequence[V], late: LatePolicy | None, extension: str) -> None:
        self.late, self.extension = late, extension
        self.ordered = sorted(versions, key=lambda each: (self.time(each), len(each.name), each.place))
        self.timed = [each for each in self.ordered if each.submitted_at]
        # Handing the same work in again does not make it later.
        self.first_copy: dict[str, V] = {}
        for each in (*self.timed, *self.ordered):
            self.first_copy.setdefault(each.content, each)
        self.distinct = list(self.first_copy.values())

    def time(self, version: V) -> datetime:
        if (when := version.submitted_at) is None:
            return datetime.min.replace(tzinfo=timezone.utc)
        return self.late.local(when) if self.late else when.replace(tzinfo=when.tzinfo or timezone.utc)

    def is_late(self, version: V) -> bool:
        when = version.submitted_at
        return bool(self.late and when and self.late.days_late(when, self.extension))

    def besides(self, chosen: V) -> list[V]:
        return [each for each in self.distinct if each is not chosen]


def _latest(history: _History[V]) -> Selection[V]:
    late = history.late
    counted = history.timed
    if late and late.counts != "last":
        counted = [each for each in counted if not history.is_late(each)] or counted
    last = counted[-1] if counted else history.ordered[0]
    chosen = history.first_copy[last.content]
    others = history.besides(chosen)
    tied = any(history.time(each) == history.time(last) and each.content != last.content for each in counted)
    if tied or not all(each.submitted_at for each in history.distinct):
        doubt = msg(
            "These versions differ, and no trusted time says which is the last: {files}. "
            "Tell your TA which one counts.",
            files=_places([chosen, *others]),
        )
        return Selection(chosen, (chosen, *others), doubt=doubt)
    flags = [_other_versions(chosen, others)]
    passed_over = [each for each in others if history.time(each) > history.time(last)]
    if late and passed_over:
        flags += _passed_over(passed_over[-1], late, history.extension)
    return Selection(chosen, (chosen, *others), tuple(flags))


def _passed_over(version: Version, late: LatePolicy, extension: str) -> Iterator[Flag]:
    """One flag for the student, which stays, and one for a TA to settle."""
    file, due = version.name, late.shown_due(extension)
    time = late.shown(version.submitted_at) if version.submitted_at else ""
    note = msg(
        "{file} came at {time}, after the deadline of {due}. The course grades the last version that came "
        "on time, so that one was graded. Ask your TA if the late one should count, with its penalty.",
        file=file,
        time=time,
        due=due,
    )
    yield Flag("warning", "late_version", note)
    note = msg(
        "A later version, {file}, came at {time} and was passed over as late. "
        "Choose it to grade it with the late penalty, or settle this to keep the on-time one.",
        file=file,
        time=time,
    )
    yield Flag("review", "late_version_passed_over", note)


def _best(history: _History[V], late: LatePolicy, earned: Callable[[V], float | None]) -> Selection[V] | None:
    """By automatic points less the late penalty. Of equals, an on-time one, and then the last."""
    scores = {each.content: earned(each) for each in history.distinct}

    def standing(version: V) -> tuple[float, bool, datetime]:
        points, when = scores[version.content] or 0, version.submitted_at
        penalty = late.penalty(points, when, history.extension) if when else None
        net = round(points - (penalty.points if penalty else 0), 2)
        return net, not history.is_late(version), history.time(version)

    graded = [each for each in history.distinct if scores[each.content] is not None]
    if not graded:
        return None
    chosen = max(graded, key=standing)
    note = msg(
        "{file} was graded, as it scores best after any late penalty. The other versions: {others}.",
        file=chosen.name,
        others=_places(history.besides(chosen)),
    )
    flags = [Flag("warning", "other_versions", note)]
    if ungraded := [each for each in history.distinct if scores[each.content] is None]:
        note = msg(
            "These versions have no automatic score, so one of them may be better: {files}.",
            files=_places(ungraded),
        )
        flags.append(Flag("review", "version_not_compared", note))
    return Selection(chosen, (chosen, *history.besides(chosen)), tuple(flags))


def _other_versions(chosen: Version, others: Sequence[Version]) -> Flag:
    note = msg(
        "{file} was graded, not its other versions: {others}.", file=chosen.name, others=_places(others)
    )
    return Flag("warning", "other_versions", note)


def _places(versions: Sequence[Version]) -> str:
    return listed(version.place or version.name for version in versions)
