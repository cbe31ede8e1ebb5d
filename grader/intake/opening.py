"""From an upload to the sources to build, with a flag for each repair. Originals are only ever read."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from grader.formats.file_names import format_of, listed, suffix
from grader.formats.text import DEFAULT_ENCODINGS
from grader.intake import unreadable
from grader.intake.archives import ArchiveMember, Contents
from grader.intake.sources import SourceSet
from grader.intake.submission import PackedUpload, Submission, Upload
from grader.intake.unreadable import Unreadable
from grader.intake.upload import read_upload
from grader.judging.assignment import Files
from grader.languages.registry import SOURCE_SUFFIXES
from grader.model.findings import Flag
from grader.model.messages import msg
from grader.rubric.rubric import PACKAGING_REPAIRS


def open_upload(
    upload: Upload | PackedUpload,
    files: Mapping[str, Files],
    starter: Callable[[str], Mapping[str, str]] = lambda language: {},
    course_files: Collection[str] = (),
    *,
    self_check: bool = False,
    preferred: Collection[str] = (),
    encodings: Sequence[str] = DEFAULT_ENCODINGS,
) -> Submission:
    """`files` and `starter` are the assignment's. `course_files` names what its kits and drivers hold:
    a student's copies of those are never built. With `self_check`, packaging is not held against it.
    `preferred` holds the paths that a person chose among `Submission.rivals`.
    """
    packed = upload if isinstance(upload, PackedUpload) else read_upload(upload)
    contents, flags = Contents(encodings), list[Flag]()

    def choose(stray: bool = False) -> list[SourceSet]:
        members = [member for member in contents.members.values() if stray or not member.stray]
        choices = [
            SourceSet(name, files[name], members, starter(name), course_files, preferred, encodings)
            for name in files
        ]
        return sorted(choices, key=lambda choice: (not choice.found, choice.untouched, choice.guessed))

    try:
        flags += _unpack(packed, contents)
        failures = []
        while not (choices := choose())[0].found or (not self_check and _may_be_beside_the_work(choices[0])):
            opened, refused = contents.unpack_inner()
            failures += refused
            if not opened:
                break
            if not packed.loose:
                flags.append(
                    Flag("repair", "nested_archive", msg("{files} was unpacked too.", files=listed(opened)))
                )
        if not choices[0].found and contents.unsafe:
            choices = choose(stray=True)
        if failures and (not choices[0].found or choices[0].untouched):
            raise failures[0]
    except Unreadable as failure:
        return Submission(sha256=packed.sha256, status="unreadable", cause=failure.cause)

    flags += _notes(contents, choices)
    kept = tuple(flag for flag in flags if not (self_check and flag.code in PACKAGING_REPAIRS))
    return _submission(packed, contents, choices, kept)


def _may_be_beside_the_work(choice: SourceSet) -> bool:
    return choice.untouched or choice.guessed


def _unpack(packed: PackedUpload, contents: Contents) -> list[Flag]:
    if packed.refusal:
        raise Unreadable(packed.refusal)
    if not packed.loose and suffix(packed.name) in SOURCE_SUFFIXES and not format_of(packed.data):
        contents.members[(packed.name,), False] = ArchiveMember((packed.name,), packed.data)
        format = "file"
    elif (format := contents.unpack(packed.data)) == "tar.gzip":
        return []
    if packed.loose and any(member.is_archive for member in contents.members.values()):
        return []
    if packed.loose or format == "file":
        return [Flag("repair", "archive_format", msg("The files came loose, not in a .tar.gz."))]
    note = msg("The archive is in {format} format, not .tar.gz.", format=format.replace("gzip", "gz"))
    return [Flag("repair", "archive_format", note)]


def _notes(contents: Contents, choices: list[SourceSet]) -> Iterator[Flag]:
    best = choices[0]
    if contents.unsafe:
        note = msg(
            "Links, devices and paths outside the archive were not followed: {files}.",
            files=listed(contents.unsafe),
        )
        yield Flag("repair", "unsafe_member", note)
    if not best.found:
        return
    used = {member.parts for member in best.chosen.values()}
    if folders := sorted(
        {"/".join(parts[:-1]) for parts in used if len(parts) > 1 and parts[:-1] not in contents.inner}
    ):
        yield Flag(
            "repair", "enclosing_folder", msg("The files were found in {folders}.", folders=listed(folders))
        )
    if extra := [m.path for m in contents.members.values() if m.parts not in used] + contents.clutter:
        note = msg(
            "Not used, as the course's own files stand in or they are not needed: {files}.",
            files=listed(extra),
        )
        yield Flag("repair", "extra_files", note)
    yield from best.flags
    if others := [each.language for each in choices[1:] if each.found and not _may_be_beside_the_work(each)]:
        note = msg(
            "There is also work in {others}; the one in {language} was graded.",
            others=listed(others),
            language=best.language,
        )
        yield Flag("review", "several_languages", note)


def _submission(
    packed: PackedUpload, contents: Contents, choices: list[SourceSet], flags: tuple[Flag, ...]
) -> Submission:
    best = choices[0]
    if best.found:
        status, cause = best.problem or (None, None)
        return Submission(
            sha256=packed.sha256,
            language=best.language,
            sources=best.sources,
            rivals=best.rivals,
            flags=flags,
            status=status,
            cause=cause,
        )
    held = [member.path for member in contents.members.values()] + contents.unsafe
    begun = next((choice for choice in choices if choice.chosen), None)
    wanted = " / ".join(listed(choice.missing) for choice in ([begun] if begun else choices))
    problem = (
        msg("{wanted} is missing; the upload holds {files}.", wanted=wanted, files=listed(held))
        if held
        else msg("The upload holds no files.")
    )
    # Zero marks only where the student's other files show that this is the work, and it is incomplete.
    incomplete = begun if not contents.unsafe else None
    return Submission(
        sha256=packed.sha256,
        language=incomplete.language if incomplete else None,
        sources=incomplete.sources if incomplete else {},
        flags=flags,
        status="build_failed" if incomplete else "unreadable",
        cause=unreadable.resend(problem).cause,
    )
