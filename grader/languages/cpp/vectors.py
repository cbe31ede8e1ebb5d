"""Lets a class share one optimized copy of `std::vector`'s code, for int and for one class of the starter.

Unoptimized, that code is a third of the time that a student's file takes to compile, and of its run.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from grader.languages.base import Driver
from grader.languages.c_syntax import block_end, code_only
from grader.languages.cpp.includes import has_unknown_directive

HEADER, UNIT, OBJECT = "deckgrader_vectors.h", "deckgrader_vectors.cpp", "vectors.o"


class Element(NamedTuple):
    name: str
    header: str  # the file that defines it
    definition: str

    def files(self) -> dict[str, str]:
        """A file that is given `HEADER` first leaves the vectors' code to `UNIT`."""
        types = [f"template class std::vector<{name}>;\n" for name in ("int", self.name)]
        return {
            HEADER: f"#include <vector>\nclass {self.name};\n" + "".join(f"extern {it}" for it in types),
            UNIT: f'#include "{HEADER}"\n{self.definition};\n{"".join(types)}',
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
