"""What a rubric enforces besides its items, in the words of a handout."""

from collections.abc import Iterator

from grader.model.messages import Message, msg, nmsg, verbatim
from grader.rubric.late_policy import Amount, LatePolicy
from grader.rubric.rubric import Rubric

PENALISED = {
    "archive_name": msg("The archive is not named after your student id."),
    "archive_format": msg("The work is not handed in as a `.tar.gz` archive."),
    "nested_archive": msg("The archive holds another archive."),
    "enclosing_folder": msg("The files are in a folder inside the archive."),
    "extra_files": msg("The archive holds files that were not asked for."),
    "unsafe_member": msg("The archive holds a link, or a path that leads out of it."),
    "file_name": msg("A file does not have the name that was asked for."),
    "file_name_case": msg("A file's name has other capitals than were asked for."),
    "missing_file": msg("A file is missing, and the starter's has to stand in."),
    "include_name": msg("An `#include` does not give a file's exact name."),
    "encoding": msg("A file is not saved as plain UTF-8."),
    "line_endings": msg("A file has Windows or old Mac line endings."),
    "windows_code": msg("The code builds only on Windows."),
    "own_main": msg("The code has a `main` of its own beside the course's."),
    "does_not_run": msg("Built with the course's own `main`, the program does not finish one game."),
}
_VERSION_THAT_COUNTS = {
    "last_on_time": msg(
        "If you hand in several times, the last one on time counts, or else the last of all."
    ),
    "last": msg("If you hand in several times, the last one counts, even if it is late."),
    "best": msg("If you hand in several times, the one with the best score after penalties counts."),
}


def terms_of(rubric: Rubric) -> tuple[Message, ...]:
    partial = msg(
        "An item with a wrong answer still earns the share of its kinds of case that are all right."
    )
    penalties = (
        msg(
            "{fault} This costs {cost}.",
            cost=_amount(points),
            fault=PENALISED.get(code, verbatim(f"`{code}`")),
        )
        for code, points in rubric.penalties.items()
        if points
    )
    return (*(_lateness(rubric.late) if rubric.late else ()), *penalties, *[partial] * rubric.partial_credit)


def _lateness(late: LatePolicy) -> Iterator[Message]:
    yield msg("The deadline is {due} ({zone}).", due=f"{late.due():%Y-%m-%d %H:%M}", zone=late.time_zone)
    if late.grace_minutes:
        yield nmsg(
            "There is {count} minute of grace.",
            "There are {count} minutes of grace.",
            count=late.grace_minutes,
        )
    yield msg(
        "Each day begun after the deadline costs {cost}, up to {cap} in all.",
        cost=_amount(late.penalty_a_day),
        cap=_amount(late.cap),
    )
    yield _VERSION_THAT_COUNTS[late.counts]


def _amount(amount: Amount) -> Message:
    text = str(amount).strip()
    if text.endswith("%"):
        return msg("{share:g}% of the points earned", share=float(text.removesuffix("%")))
    return msg("1 point") if float(text) == 1 else msg("{points:g} points", points=float(text))
