"""The rubric's `own_kit` block, and the files that it names."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from grader.assignments.seven_poker import runner
from grader.assignments.seven_poker.lookup import cpp_lookup
from grader.assignments.seven_poker.own_kit.adapter import GENERATED, Adapter
from grader.assignments.seven_poker.own_kit.lint import first_fault
from grader.digests import files_under
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.judging.assignment import CourseProgram
from grader.languages.base import Driver
from grader.languages.c_syntax import code_only
from grader.languages.cpp.includes import INCLUDE, UNIT_SUFFIXES, resolve
from grader.model.errors import UsageError
from grader.model.messages import msg
from reference.seven_poker.rules import Rules

HEADER_SUFFIXES = (".h", ".hpp", ".hh")
# In a student's kit: untouched copies of what the self-check reads. Intake passes over hidden folders.
SELF_CHECK = Path(".self-check")
_PROGRAM_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


@dataclass(frozen=True)
class OwnKit:
    folder: Annotated[Path, Meta(description="All that students get: header, skeleton, AI, mains, handout.")]
    adapter: Annotated[Path, Meta(description="Maps the header to the driver; see docs/own-kit.md.")]
    skeleton: Annotated[str, Meta(description="The file in `folder` that students write.")] = "poker.cpp"
    header: Annotated[str, Meta(description="The file in `folder` that they may add to.")] = "poker.h"


@dataclass(frozen=True)
class SevenPokerRules(Rules):
    own_kit: OwnKit | None = None


class KitFiles:
    """Reads nothing until asked, since marks and reports must outlive the course's files."""

    def __init__(self, stated: OwnKit, ace_low: bool) -> None:
        self.stated, self.ace_low = stated, ace_low

    @cached_property
    def paths(self) -> dict[str, Path]:
        folder = self.stated.folder
        if not folder.is_dir():
            raise UsageError(
                msg("there is no folder {folder}; a path starts from the rubric's folder", folder=str(folder))
            )
        paths = {path.relative_to(folder).as_posix(): path for path in files_under(folder)}
        for key, name in (("skeleton", self.stated.skeleton), ("header", self.stated.header)):
            if name not in paths or "/" in name:
                raise UsageError(
                    msg(
                        "there is no {name} at the top of {folder}; name the kit's under `{key}`",
                        name=name,
                        folder=str(folder),
                        key=key,
                    )
                )
        return paths

    def text(self, name: str) -> str:
        return _text(self.paths[name])

    @cached_property
    def starter(self) -> dict[str, str]:
        return {name: self.text(name) for name in (self.stated.skeleton, self.stated.header)}

    @cached_property
    def adapter(self) -> Adapter:
        header, file = self.stated.header, self.stated.adapter
        declarations = "\n".join(self._with_includes({header: self.starter[header]}).values())
        adapter = Adapter(file.name, _text(file), header, declarations)
        if fault := first_fault(adapter, self.starter[self.stated.skeleton]):
            raise UsageError(msg("the course's adapter does not fit its kit: {fault}", fault=fault))
        return adapter

    @cached_property
    def support(self) -> dict[str, str]:
        """The kit's other headers, and the files that those, the starter or the adapter include."""
        headers = {
            name: self.text(name)
            for name, path in self.paths.items()
            if name.lower().endswith(HEADER_SUFFIXES) and path != self.stated.adapter
        }
        found = self._with_includes({**headers, GENERATED: self.adapter.text, **self.starter})
        return {name: text for name, text in found.items() if name not in (GENERATED, *self.starter)}

    @cached_property
    def driver(self) -> Driver:
        ours = runner.driver("cpp", self.ace_low)
        # A kit grown from ours has our evaluator's table, for which the driver has a stand-in.
        support = {name: text for name, text in self.support.items() if text != cpp_lookup(self.ace_low)}
        bound, shared = ours.bound, ours.shared
        for name in sorted(ours.files.keys() & {*support, *self.starter}):
            bound, shared = _out_of_the_way(name, bound), _out_of_the_way(name, shared)
        return Driver({**support, **bound, GENERATED: self.adapter.generated()}, shared)

    @cached_property
    def course_program(self) -> CourseProgram | None:
        """The kit's sources with its one-game main, taken to be the one with the shortest name."""
        units = {name: self.text(name) for name in self.paths if name.lower().endswith(UNIT_SUFFIXES)}
        mains = [name for name, text in units.items() if has_main(text) and name not in self.starter]
        if not mains:
            return None
        left_out = {*self.starter, *mains} - {min(mains, key=len)}
        files = self._with_includes({name: text for name, text in units.items() if name not in left_out})
        own = {name: text for name, text in {**self.support, **files}.items() if name not in self.starter}
        return CourseProgram(Driver(bound=own))

    def handed_out(self) -> dict[str, str | bytes]:
        self._refuse_leaks()
        contents = {name: read_users_file(path, limits.PROGRAM_BYTES) for name, path in self.paths.items()}
        kept = {name: data for name, data in contents.items() if not self._is_built(name, data)}
        pristine = {
            f"{SELF_CHECK}/kit/{name}": text for name, text in {**self.support, **self.starter}.items()
        }
        return {**kept, **pristine, f"{SELF_CHECK}/{self.stated.adapter.name}": self.adapter.text}

    def in_students_kit(self) -> OwnKit:
        return replace(self.stated, folder=SELF_CHECK / "kit", adapter=SELF_CHECK / self.stated.adapter.name)

    def is_left_by_make(self, name: str) -> bool:
        """An object with no source beside it is the course's to hand out."""
        stem, suffix = posixpath.splitext(name)
        return suffix == ".o" and any(other != name and other.startswith(f"{stem}.c") for other in self.paths)

    def _is_built(self, name: str, data: bytes) -> bool:
        """Built from a solution, perhaps."""
        return self.is_left_by_make(name) or (not Path(name).suffix and data.startswith(_PROGRAM_MAGIC))

    def _refuse_leaks(self) -> None:
        for name, path in self.paths.items():
            is_rubric = path.suffix in (".yaml", ".yml") and re.search(r"\bown_kit\s*:", self.text(name))
            if is_rubric or (path.name == self.stated.skeleton and name != path.name):
                kind = msg("a rubric") if is_rubric else msg("a solution, perhaps")
                raise UsageError(
                    msg(
                        "{path} is {kind}, and students would get it; move it out of the kit",
                        path=str(path),
                        kind=kind,
                    )
                )

    def _with_includes(self, files: dict[str, str]) -> dict[str, str]:
        found, queue = dict(files), list(files)
        names = dict.fromkeys(self.paths, "")
        for name in queue:
            for include in INCLUDE.finditer(found[name]):
                if (target := resolve(include["name"], name, names)) and target not in found:
                    found[target] = self.text(target)
                    queue.append(target)
        return found


def has_main(text: str) -> bool:
    return bool(re.search(r"\bmain\s*\(", code_only(text)))


def _text(path: Path) -> str:
    return decode(read_users_file(path, limits.SOURCE_BYTES)).text


def _out_of_the_way(name: str, files: Mapping[str, str]) -> dict[str, str]:
    """The driver's files, with the one renamed whose name the kit has too."""
    new = f"deckgrader_own_{name}"
    return {
        new if each == name else each: text.replace(f'#include "{name}"', f'#include "{new}"')
        for each, text in files.items()
    }
