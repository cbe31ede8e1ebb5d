"""Picks the files to build, in one language, from whatever an upload holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal

from grader.formats import limits
from grader.formats.file_names import format_of, listed, stem, suffix
from grader.formats.text import Decoded, decode, is_unmarked_utf_16
from grader.intake import unreadable
from grader.intake.archives import ArchiveMember, split_path
from grader.judging.assignment import Files
from grader.languages.registry import LANGUAGES
from grader.model.findings import Flag, Place
from grader.model.messages import Message, msg

_NOTES_OF_A_KIND = 10
_ENCODING_NAMES = {"utf_8_sig": "UTF-8 with BOM", "cp932": "Shift-JIS"}
# Canvas numbers a file that is sent again under the same name, and so does a browser that saves it.
_COPY_NUMBER = re.compile(r"(-\d{1,2}|\s*\(\d{1,2}\))(?=\.[\w+]+$)")


class SourceSet:
    def __init__(
        self,
        language: str,
        files: Files,
        members: Iterable[ArchiveMember],
        starter: Mapping[str, str],
        course_files: Collection[str],
        preferred: Collection[str],
        encodings: Sequence[str],
    ) -> None:
        self.encodings = encodings
        self._decoded: dict[ArchiveMember, Decoded] = {}
        self.preferred = preferred
        self.rivals: dict[str, tuple[str, ...]] = {}
        self.language = language
        self.files = files
        self.starter = starter
        self.syntax = LANGUAGES[language].syntax
        self.expected = files.required + files.optional
        # A whole program's files are all the student's, whatever the kit calls its own.
        self.course = (
            {}
            if files.any_name
            else {name.lower(): name for name in course_files if name not in self.expected}
        )
        suffixes = {*self.syntax.units, *self.syntax.headers, *map(suffix, self.expected)}
        self.copies: dict[str, list[ArchiveMember]] = defaultdict(list)
        for member in members:
            if suffix(name := _bare(member.name).lower()) in suffixes and name not in self.course:
                self.copies[name].append(member)
        self.unnumbered: dict[ArchiveMember, str] = {}
        self._drop_copy_numbers()
        self.chosen: dict[str, ArchiveMember] = {}
        self.sources: dict[str, str] = {}
        self.flags: list[Flag] = []
        self.missing: list[str] = []
        self.guessed = False
        self.problem: tuple[Literal["unreadable", "needs_review"], Message] | None = None
        self._size = 0
        self._notes: Counter[str] = Counter()
        if files.any_name:
            self._take_program()
        else:
            self._take_expected()
        self.found = bool(self.chosen) and not self.missing
        self.untouched = all(self._is_starter(name, member) for name, member in self.chosen.items())
        self._fix_includes()

    def _drop_copy_numbers(self) -> None:
        """`avg-1.h` is `avg.h` where the code names that file, and there is none."""
        numbered = {
            name: plain for name in self.copies if (plain := _COPY_NUMBER.sub("", name)) not in self.copies
        }
        members = [member for copies in self.copies.values() for member in copies] if numbered else []
        used = {stem(name) for member in members for name in self._names_used(self._text(member))}
        for name, plain in numbered.items():
            if stem(plain) in used and stem(name) not in used and plain not in self.course:
                for member in self.copies.pop(name):
                    self.copies[plain].append(member)
                    self.unnumbered[member] = _COPY_NUMBER.sub("", _bare(member.name))

    def _own_name(self, member: ArchiveMember) -> str:
        """The student's own name for it, with a suffix that the language knows."""
        name = self.unnumbered.get(member) or _bare(member.name)
        return stem(name) + self.syntax.built_as.get(suffix(name), suffix(name))

    def _take_expected(self) -> None:
        for name in self.expected:
            if copies := self.copies.get(name.lower()) or self._misnamed(name):
                self._take(name, copies)
            elif name in self.files.optional and name in self.starter:
                self.sources[name] = self.starter[name]
                self._repair("missing_file", msg("{file} is missing, so the starter's was used.", file=name))
            elif name in self.files.required:
                self.missing.append(name)
        self._take_used_files()

    def _misnamed(self, name: str) -> list[ArchiveMember]:
        """`poker (1).cpp` or `poker.cc`; failing that, for a required file, any of its kind."""
        kind = (
            self.syntax.headers if suffix(name) in self.syntax.headers else (*self.syntax.units, suffix(name))
        )
        spoken_for = {each.lower() for each in self.expected} | {m.name.lower() for m in self.chosen.values()}
        others = [other for other in self.copies if suffix(other) in kind and other not in spoken_for]
        # A header under another name counts only if it is not included under that name.
        if suffix(name) in self.syntax.headers:
            included = {used for text in self.sources.values() for used in self._names_used(text)}
            if name.lower() not in included:
                others = [other for other in others if other in included]
            else:
                others = [other for other in others if other not in included]
        alike = [other for other in others if stem(name).lower() in other]
        if not alike and name in self.files.required:
            alike = [other for other in others if not self._starts(self.copies[other][0])]
        self.guessed |= bool(alike) and name in self.files.required
        return [member for other in alike for member in self.copies[other]]

    def _take_used_files(self) -> None:
        """The student's own headers and modules, as far as the files taken so far name them."""
        by_stem = defaultdict(list)
        for name in self.copies:
            by_stem[stem(name)].append(name)
        taken = {name.lower() for name in self.sources} | {m.name.lower() for m in self.chosen.values()}
        programs = {name for name, copies in self.copies.items() if self._starts(copies[0])}
        queue = list(self.chosen)
        for name in queue:
            for used in self._names_used(self.sources.get(name, "")):
                for other in by_stem.get(stem(used), ()) if used in self.copies else by_stem.get(used, ()):
                    copies = self.copies[other]
                    if other not in taken and (other == used or other not in programs):
                        taken.add(other)
                        queue += self._take_own(copies)

    def _take_program(self) -> None:
        units = [
            m for name, copies in self.copies.items() if suffix(name) in self.syntax.units for m in copies
        ]
        if not units:
            self.missing = list(self.files.required or (f"*{self.syntax.units[0]}",))
            return
        starts = [member for member in units if self._starts(member)]
        # A module that tests itself, or a file that another includes, is not a second program.
        used = {name for member in starts for name in self._names_used(self._text(member))}
        starts = [m for m in starts if not {m.name.lower(), stem(m.name.lower())} & used] or starts
        if starts:
            written = [m for m in starts if not self._is_starter(m.name, m)] or starts
            main = self._nearest(written)
            self._take(self._own_name(main), written)
        rivals = set(starts) - set(self.chosen.values())
        for copies in self.copies.values():
            if (rest := [m for m in copies if m not in rivals]) and not (starts and main in copies):
                self._take_own(rest)

    def _take_own(self, copies: list[ArchiveMember]) -> list[str]:
        """Files of one name are copies of each other, unless they are in packages that the code uses."""
        packages = defaultdict(list)
        for member in copies:
            packages[self.syntax.package_of(self._text(member))].append(member)
        used = [each for each in packages if self._uses_package(each, copies)] if len(packages) > 1 else []
        name = self._own_name(copies[0])
        files = {"/".join([*filter(None, each.split(".")), name]): packages[each] for each in used}
        files = files if len(files) > 1 else {name: copies}
        for path, members in files.items():
            self._take(path, members)
        return list(files)

    def _uses_package(self, package: str, besides: list[ArchiveMember]) -> bool:
        others = (m for copies in self.copies.values() for m in copies if m not in besides)
        return any(
            self.syntax.package_of(text) == package
            or (package and re.search(rf"(?<![\w.]){re.escape(package)}\.", self.syntax.code_only(text)))
            for text in map(self._text, others)
        )

    def _nearest(self, copies: list[ArchiveMember]) -> ArchiveMember:
        return min(copies, key=lambda member: (self._distance(member), member.path))

    def _distance(self, member: ArchiveMember) -> tuple[int, int]:
        """Files beside the first one taken belong with it; otherwise the shallowest wins."""
        home = next(iter(self.chosen.values())).parts[:-1] if self.chosen else ()
        shared = next(
            (i for i, pair in enumerate(zip(home, member.parts, strict=False)) if pair[0] != pair[1]),
            len(home),
        )
        return -shared, len(member.parts)

    def _take(self, name: str, copies: list[ArchiveMember]) -> None:
        member = self._nearest(copies)
        # Work in a subfolder, under the kit's untouched skeleton, is still the work.
        written = [each for each in copies if not self._is_starter(name, each)]
        if not self.chosen and written and self._distance(self._nearest(written)) > self._distance(member):
            member, copies = self._nearest(written), written
        nearest, text = self._distance(member), self._text(member)
        differing = [each for each in copies if each.data != member.data and self._text(each) != text]
        if tied := [each for each in differing if self._distance(each) == nearest]:
            self.rivals[name] = tuple(each.path for each in (member, *tied))
        if tied and (picked := [each for each in (member, *tied) if each.path in self.preferred]):
            member, differing = picked[0], [each for each in (member, *differing) if each is not picked[0]]
            tied = []
        if tied:
            files = listed(self.rivals[name])
            cause = msg(
                "Different files could each be {name}: {files}. Tell your TA which one counts.",
                name=name,
                files=files,
            )
            self.problem = self.problem or ("needs_review", cause)
        elif differing:
            others = listed(each.path for each in differing)
            note = msg(
                "{file} was graded, not its other versions: {others}.", file=member.path, others=others
            )
            self.flags.append(Flag("warning", "other_copies", note))
        self.chosen[name] = member
        if member.name != name.rpartition("/")[2]:
            self._note_renaming(member.name, name)
        if refusal := self._refusal(member):
            self.problem = "unreadable", unreadable.resend(refusal).cause
        else:
            self._convert(name, member)

    def _note_renaming(self, file: str, name: str) -> None:
        note = msg("{file} was read as {name}.", file=file, name=name)
        if re.fullmatch(rf"{re.escape(stem(name))}-\d+{re.escape(suffix(name))}", file):
            self.flags.append(Flag("warning", "numbered_copy", note))  # Canvas's doing, so never a penalty
        else:
            self._repair("file_name_case" if file.lower() == name.lower() else "file_name", note)

    def _refusal(self, member: ArchiveMember) -> Message | None:
        if member.data is None or len(member.data) > limits.SOURCE_BYTES:
            limit = limits.SOURCE_BYTES // limits.MB
            return msg("{file} is larger than the limit of {limit} MB.", file=member.path, limit=limit)
        self._size += len(member.data)
        if self._size > limits.PROGRAM_BYTES:
            limit = limits.PROGRAM_BYTES // limits.MB
            return msg("The source files together are larger than the limit of {limit} MB.", limit=limit)
        if format := format_of(member.data):
            return msg("{file} is in {format} format, not plain text.", file=member.path, format=format)
        if is_unmarked_utf_16(self._text(member)):
            return msg(
                "{file} looks like UTF-16 with no byte order mark. Save it as UTF-8.", file=member.path
            )
        return None

    def _convert(self, name: str, member: ArchiveMember) -> None:
        text, encoding, newline = self._decode(member)
        self.sources[name] = self.syntax.declared_as_utf8(text)
        if encoding != "utf_8":
            shown = _ENCODING_NAMES.get(encoding, encoding.upper().replace("_", "-"))
            self._repair(
                "encoding", msg("{file} was converted from {encoding} to UTF-8.", file=name, encoding=shown)
            )
        if newline != "\n":
            self._repair("line_endings", msg("The line endings of {file} were converted.", file=name))

    def _fix_includes(self) -> None:
        """Windows and macOS ignore case, and every file is built in one folder."""
        names = self.course | {m.name.lower(): name for name, m in self.chosen.items()}
        names |= {name.lower(): name for name in self.sources}
        for file, text in self.sources.items():
            lines = text.split("\n")
            for number, line in enumerate(lines):
                if include := re.match(self.syntax.include_line, line):
                    name = names.get(_base(include[3]))
                    own = include[2] == '"' or (name in self.expected and "/" not in include[3])
                    if name and own and name != file and (include[2], include[3]) != ('"', name):
                        lines[number] = f'{include[1]}"{name}"{line[include.end() :]}'
                        note = msg(
                            "The #include of {written} was read as {name}.",
                            written=include[3][:200],
                            name=name,
                        )
                        self._repair("include_name", note, Place(file, number + 1))
            self.sources[file] = "\n".join(lines)

    def _names_used(self, text: str) -> list[str]:
        return [_base(name) for name in dict.fromkeys(self.syntax.names_used(text))]

    def _decode(self, member: ArchiveMember) -> Decoded:
        if member not in self._decoded:
            self._decoded[member] = decode(member.data or b"", self.encodings)
        return self._decoded[member]

    def _text(self, member: ArchiveMember) -> str:
        return self._decode(member).text

    def _starts(self, member: ArchiveMember) -> bool:
        return self.syntax.is_program(self._text(member))

    def _is_starter(self, name: str, member: ArchiveMember) -> bool:
        return name in self.starter and self._text(member).split() == self.starter[name].split()

    def _repair(self, code: str, note: Message, place: Place | None = None) -> None:
        self._notes[code] += 1
        if self._notes[code] <= _NOTES_OF_A_KIND:
            self.flags.append(Flag("repair", code, note, place))


def _bare(name: str) -> str:
    """Notepad adds `.txt`, unseen. A leading dash would be an option to a compiler."""
    return re.sub(r"(?i)(\.[\w+]+)(\.txt|\1)$", r"\1", name.strip()).lstrip("-@")


def _base(path: str) -> str:
    return "".join(split_path(path)[-1:]).lower()
