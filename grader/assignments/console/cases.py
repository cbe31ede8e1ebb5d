"""One run of a program: what it is given, and what it must do."""

import base64
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.assignments.console.rand import raw_values
from grader.assignments.homework.templates import Repeat, TemplateDraw
from grader.formats.limits import MB
from grader.formats.text import read_users_file
from grader.judging.assignment import Deck
from grader.model.messages import msg

LONGEST_TYPED_LINE = 1000  # bytes; a terminal drops the end of a longer one
LARGEST_FILE = 16 * MB


class Binary(Struct, frozen=True, forbid_unknown_fields=True):
    """Bytes that are not UTF-8."""

    base64: Annotated[str, Meta(pattern="^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$")]


Content = str | Binary
Output = str | tuple[str, ...]  # of a dialogue: what shows before the first line typed, and after each
# The names of files, or each with its text. With None for that, the file must not be there.
Writes = tuple[str, ...] | dict[str, str | None]
ExitCode = Annotated[int, Meta(ge=0, le=255)]


def as_bytes(content: Content, encoding: str = "utf-8") -> bytes:
    return (
        content.encode(encoding, "replace") if isinstance(content, str) else base64.b64decode(content.base64)
    )


def as_text(content: Content | bytes, encoding: str = "utf-8") -> str:
    """As it is compared and shown."""
    if isinstance(content, str):
        return content
    data = as_bytes(content) if isinstance(content, Binary) else content
    return data.decode(encoding, "backslashreplace").replace("\r\n", "\n")


def whole(output: Output | None) -> str:
    return output if isinstance(output, str) else "".join(output or ())


def _content_of(file: Path) -> Content:
    data = read_users_file(file, LARGEST_FILE)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return Binary(base64.b64encode(data).decode())


class CaseSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One run of a program or, with `generate`, the template of several."""

    about: str = ""
    input: Content = ""
    input_file: Annotated[Path | None, Meta(description="Standard input, byte for byte.")] = None
    line_end: Annotated[bool, Meta(description="Whether `input` gets a last line end if it has none.")] = True
    dialogue: tuple[str, ...] | None = None
    arguments: tuple[str, ...] = ()
    files: Annotated[dict[str, Content], Meta(description="Files in the program's folder, by name.")] = {}
    copy: Annotated[tuple[Path, ...], Meta(description="The course's files to put in that folder.")] = ()
    rand: str = ""
    output: Output | None = None
    output_file: Path | None = None
    writes: Annotated[Writes, Meta(description="Files to compare after the run.")] = ()
    exit_code: ExitCode | None = None
    stderr: Annotated[str | bool | None, Meta(description="Its text, or whether there is any.")] = None
    generate: Annotated[int, Meta(ge=0, le=1000)] = 0
    situation: Annotated[str, Meta(description="Cases that share one count once for partial credit.")] = ""

    def __post_init__(self) -> None:
        if (self.input or self.input_file) and self.dialogue is not None:
            raise ValueError(msg("a case has an `input` or a `dialogue`, not both"))
        for one, other in _RIVALS:
            if getattr(self, one) is not None and getattr(self, other) != getattr(_PLAIN, other):
                raise ValueError(msg("a case can't have both `{one}` and `{other}`", one=one, other=other))
        for name in (*self.files, *self.writes):
            parts = PurePosixPath(name).parts
            if not parts or parts[0] == "/" or ".." in parts or "\0" in name or name.endswith("/"):
                raise ValueError(
                    msg("`{name}` is not a file in the program's folder; write one like out.txt", name=name)
                )
        if self.generate:
            if self.output is not None or self.output_file or isinstance(self.writes, dict):
                raise ValueError(msg("a generated case can't state its `output`; the model gives it"))
            self.drawn(TemplateDraw(random.Random(0)))
            return
        raw_values(self.rand)
        if any("\0" in argument for argument in self.arguments):
            raise ValueError(msg("`arguments` can't hold a NUL character"))
        for line in self.dialogue or ():
            if len(line.encode()) > LONGEST_TYPED_LINE or re.search("[\0-\x08\n-\x1f\x7f]", line):
                raise ValueError(
                    msg(
                        "each entry of a `dialogue` is one line of text, of at most {limit} bytes",
                        limit=LONGEST_TYPED_LINE,
                    )
                )
        if self.output is not None and isinstance(self.output, str) != (self.dialogue is None):
            raise ValueError(msg("`output` is text for an input, and a list for a dialogue"))
        if isinstance(self.output, tuple) and len(self.output) != len(self.dialogue or ()) + 1:
            raise ValueError(
                msg("`output` lists what shows before the first line is typed, and after each line")
            )

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.input_file, self.output_file, *self.copy) if path]

    @property
    def needs_model(self) -> bool:
        """Without one, whatever a case does not state goes unchecked."""
        stated = (self.output, self.output_file, self.exit_code, self.stderr, self.writes or None)
        return all(each is None for each in stated) or (isinstance(self.writes, tuple) and bool(self.writes))

    def drawn(self, drawing: TemplateDraw) -> "CaseSpec":
        """One of the cases that this template stands for."""

        def filled(content: Content) -> Content:
            return drawing.text(content) if isinstance(content, str) else content

        return replace(
            self,
            generate=0,
            rand=drawing.text(self.rand),
            arguments=tuple(map(drawing.text, self.arguments)),
            input=filled(self.input),
            dialogue=self.dialogue and tuple(drawing.lines(self.dialogue)),
            files={name: filled(content) for name, content in self.files.items()},
        )


# The second may not be stated beside the first.
_RIVALS = (
    ("input_file", "input"),
    ("output_file", "output"),
    ("output_file", "dialogue"),
    ("dialogue", "stderr"),
)
_PLAIN = CaseSpec()


class ConsoleCase(Deck, frozen=True, kw_only=True):
    """One case as a deck: a file of its own, or the line that replays a finding."""

    item: str = ""
    input: Content = ""
    line_end: bool = True
    dialogue: tuple[str, ...] | None = None
    arguments: tuple[str, ...] = ()
    files: dict[str, Content] = msgspec.field(default_factory=dict)
    rand: str = ""
    output: Output | None = None
    writes: Writes = ()
    exit_code: ExitCode | None = None
    stderr: str | bool | None = None

    def __post_init__(self) -> None:
        self.case()

    @classmethod
    def of(cls, item: str, case: CaseSpec) -> "ConsoleCase":
        """With the files that the case names read in."""
        stated = {name: getattr(case, name) for name in _SHARED}
        if case.input_file:
            text = stated["input"] = _content_of(case.input_file)
            stated["line_end"] = as_bytes(text)[-1:] in (b"", b"\n")
        if case.output_file:
            stated["output"] = as_text(read_users_file(case.output_file, LARGEST_FILE), "utf-8-sig")
        stated["files"] = {**{file.name: _content_of(file) for file in case.copy}, **case.files}
        return cls(format=1, item=item, **stated)

    def case(self) -> CaseSpec:
        return CaseSpec(**{name: getattr(self, name) for name in _SHARED})

    def stdin(self, encoding: str = "utf-8") -> bytes:
        data = as_bytes(self.input, encoding)
        return data + b"\n" * (self.line_end and data[-1:] not in (b"", b"\n"))

    @property
    def lacks_line_end(self) -> bool:
        return self.stdin()[-1:] not in (b"", b"\n")

    @property
    def expected_files(self) -> dict[str, str | None]:
        return self.writes if isinstance(self.writes, dict) else {}


_SHARED = [name for name in CaseSpec.__struct_fields__ if name in ConsoleCase.__struct_fields__]


@dataclass(frozen=True)
class PlannedCase:
    """A case, and if it was generated, how."""

    deck: ConsoleCase
    situation: str = field(default="", compare=False)
    template: CaseSpec | None = field(default=None, compare=False)
    choices: Sequence[int] = field(default=(), compare=False)
    repeats: Sequence[Repeat] = field(default=(), compare=False)
    is_open: bool = field(default=False, compare=False)  # the model has yet to answer it

    @classmethod
    def drawn(
        cls, item: str, situation: str, template: CaseSpec, source: random.Random | Iterable[int]
    ) -> "PlannedCase":
        drawing = TemplateDraw(source)
        deck = ConsoleCase.of(item, template.drawn(drawing))
        return cls(deck, situation, template, drawing.choices, drawing.repeats, is_open=True)

    @property
    def size(self) -> tuple[int, int]:
        deck = self.deck
        given = (deck.input, "\n".join(deck.dialogue or ()), *deck.arguments, *deck.files.values())
        return sum(len(as_text(each)) for each in given), sum(map(abs, self.choices))
