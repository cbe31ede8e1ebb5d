"""Says, for each student of a batch, which version is graded and what the result is to be made from."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from grader.digests import fingerprint
from grader.gradebook.batch import Batch, Handin, Student
from grader.gradebook.marks import VERSION_QUESTION, Marks
from grader.intake.roster import RosterRow
from grader.intake.versions import choose_version


class Selector:
    """For one student."""

    def __init__(self, batch: Batch, student_id: str, marks: Marks) -> None:
        self.course_key, self.late = batch.course_key, batch.rubric.late
        self.row = batch.options.roster.get(student_id) or RosterRow(student_id)
        self.uploads = [each for each in batch.received.get(student_id, ()) if not each.set_aside]
        copies = defaultdict(list)
        for each in self.uploads:
            copies[each.content].append(each)
        self.versions = {content: choose_version(same, self.late).chosen for content, same in copies.items()}
        sha256 = marks.chosen(student_id, VERSION_QUESTION)
        self.decided = next((each for each in self.uploads if each.sha256 == sha256), None)
        if self.decided:
            # The choice names one packing of the files. Handing them in again did not make them later.
            first = self.versions[self.decided.content]
            self.decided = replace(self.decided, submitted_at=first.submitted_at)
            self.versions[first.content] = self.decided

    @property
    def needs_scores(self) -> bool:
        return bool(self.late and self.late.counts == "best" and not self.decided and len(self.versions) > 1)

    def student(self, scores: Mapping[str, float | None] | None = None) -> Student:
        """`scores` are the versions' automatic ones, by SHA-256. Until then `best` takes the latest."""
        row = self.row
        if not self.uploads:
            return Student(extension=row.extension, batch_key=fingerprint([self.course_key]))

        def earned(version: Handin) -> float | None:
            return (scores or {}).get(version.sha256)

        selection = choose_version(
            [self.decided] if self.decided else self.uploads, self.late, row.extension, earned
        )
        chosen = replace(selection.chosen, submitted_at=selection.chosen.submitted_at or row.submitted_at)
        own_flags = (
            flag for flag in chosen.flags if not (chosen.submitted_at and flag.code == "marked_late")
        )
        flags = (*own_flags, *selection.flags)
        if self.needs_scores:
            made_from: object = row, [(u.sha256, u.submitted_at, u.place, u.flags) for u in self.uploads]
        else:
            made_from = chosen.sha256, chosen.own_name, flags, selection.doubt
        return Student(
            handin=chosen,
            versions=tuple(self.versions.values()),
            flags=flags,
            doubt=selection.doubt,
            extension=row.extension,
            batch_key=fingerprint([self.course_key, made_from]),
        )
