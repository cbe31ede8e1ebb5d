"""Lets a class share one optimized copy of the code of the usual standard containers.

Unoptimized, that code is a third of the time that a student's file takes to compile, and of its run.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from grader.languages.base import Driver
from grader.languages.c_syntax import block_end, code_only
from grader.languages.cpp.includes import has_unknown_directive

HEADER, UNIT, OBJECT = "deckgrader_containers.h", "deckgrader_containers.cpp", "containers.o"
# Each with its standard header.
_OF_INTS = {"set<int>": "set", "multiset<int>": "set", "map<int,int>": "map"}


class Element(NamedTuple):
    name: str
    header: str  # the file that defines it
    definition: str

    def files(self) -> dict[str, str]:
        """For its vectors, and those of int."""
        types = ["vector<int>", f"vector<{self.name}>"]
        return _files(f"#include <vector>\nclass {self.name};\n", types, f"{self.definition};\n")


def of_ints(unit: str, files: Mapping[str, str], headers: Collection[str]) -> Iterator[dict[str, str]]:
    """The files for each set or map of ints that a unit names, if its header is one of `headers`."""
    included = {name: header for name, header in _OF_INTS.items() if header in headers}
    # A specialization, such as one of `less<int>`, would not reach the shared code.
    if not included or any(re.search(r"template\s*<\s*>", text) for text in files.values()):
        return
    named = {re.sub(r"\s", "", it) for it in re.findall(r"\b\w+\s*<[\w\s,]*>", code_only(files[unit]))}
    for name, header in included.items():
        if name in named:
            yield _files(f"#include <{header}>\n", [name])


def _files(declarations: str, types: Sequence[str], definitions: str = "") -> dict[str, str]:
    """A file that is given `HEADER` first leaves the code of these types to `UNIT`."""
    lines = [f"template class std::{name};\n" for name in types]
    return {
        HEADER: declarations + "".join(f"extern {line}" for line in lines),
        UNIT: f'#include "{HEADER}"\n{definitions}{"".join(lines)}',
    }


def unchanged_element(driver: Driver, sources: Mapping[str, str]) -> Element | None:
    """The driver's `vector_element`, if the submission surely defines it as the starter does."""
    if name := driver.vector_element:
        for header, text in driver.starter.items():
            given = _definition(name, text)
            if given and given == _definition(name, sources.get(header, "")):
                return Element(name, header, given)
    return None


def _definition(name: str, text: str) -> str | None:
    """Its tokens. It must be the first mention of the name, since `HEADER` declares that ahead of it."""
    code = code_only(text)
    first = re.search(rf"(\bclass\s+)?\b{name}\b(\s*\{{)?", code)
    if not (first and first[1] and first[2]) or has_unknown_directive(text[: first.start()]):
        return None
    end = block_end(code, first.end() - 1)
    before, after = code[: first.start()], code[end:]
    # In no namespace, and with no attribute.
    is_alone = before.count("{") == before.count("}") and after.lstrip().startswith(";")
    return " ".join(re.findall(r"\w+|\S", code[first.start() : end])) if is_alone else None
