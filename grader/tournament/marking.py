"""Turns the standings into marks, where the rubric gives the tournament points."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.gradebook.grade import Grade
from grader.gradebook.ledger import read_marks, record
from grader.gradebook.marks import Mark, Marks, Points, new_mark
from grader.model.messages import Locale, Message, msg
from grader.rubric.rubric import TOURNAMENT_ITEM
from grader.tournament.standings import Standings

MARKER = "tournament"
_SUBJECT = f"item:{TOURNAMENT_ITEM}"


def award(out: Path, standings: Standings, grades: Sequence[Grade], locale: Locale) -> None:
    if standings.max_points:
        record(out, list(_changed_marks(standings, grades, read_marks(out), locale)))


def _changed_marks(
    standings: Standings, grades: Sequence[Grade], marks: Marks, locale: Locale
) -> Iterator[Mark]:
    versions = {grade.result.student_id: grade.result.submission_sha256 for grade in grades}
    for student, points, reason in _earned(standings):
        earlier = marks.of(student).get(_SUBJECT, [])
        if any(mark.by != MARKER for mark in earlier):
            continue  # a person's mark stands
        decision = None if points is None else Points(points, standings.max_points)
        why, version = reason.say(locale), versions[student]
        wanted = [(decision, why, version)] if decision else []
        if [(mark.decision, mark.why, mark.submission_sha256) for mark in earlier] != wanted:
            replaces = [mark.id for mark in earlier]
            yield new_mark(
                student, _SUBJECT, decision, by=MARKER, why=why, submission_sha256=version, replaces=replaces
            )


def _earned(standings: Standings) -> Iterator[tuple[str, float | None, Message]]:
    for entry in standings.entries:
        reason = msg(
            "Rank {rank} of {count}, with {gain:+,.1f} a game over {games:,} games.",
            rank=entry.rank,
            count=len(standings.entries),
            gain=entry.gain.mean,
            games=standings.games,
        )
        yield entry.student_id, entry.points, reason
    for each in standings.set_apart:
        yield each.student_id, None if each.pending else 0, msg("Set apart: {reason}", reason=each.reason)
