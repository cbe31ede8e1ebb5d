"""The keys that every kind of homework has. Each kind declares them in its own Struct, by these types."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Protocol

from msgspec import Meta

Task = Annotated[str, Meta(description="What the handout asks for, in Markdown.")]
ModelPath = Annotated[Path | None, Meta(description="The course's solution: a file or a folder.")]
FileNames = Annotated[tuple[str, ...], Meta(description="What students hand in, in each language.")]
Starter = Annotated[Path | None, Meta(description="A file or folder for students to start from.")]
Withheld = Annotated[tuple[str, ...], Meta(description="Hidden items. `grade kit` writes this.")]
Memory = Annotated[bool, Meta(description="In C and C++, fail for a leak, an overrun or a use after free.")]


class CheckRules(Protocol):
    """One entry of `checks`."""

    @property
    def about(self) -> str: ...
    @property
    def memory(self) -> bool: ...


class HomeworkRules(Protocol):
    @property
    def task(self) -> str: ...
    @property
    def model(self) -> Path | None: ...
    @property
    def files(self) -> tuple[str, ...]: ...
    @property
    def starter(self) -> Path | None: ...
    @property
    def checks(self) -> Mapping[str, CheckRules]: ...
    @property
    def withheld(self) -> tuple[str, ...]: ...
