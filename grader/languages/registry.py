"""The languages. Each is a package beside this file that exports a `Language` class as `LANGUAGE`."""

import operator
import pkgutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import reduce
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, get_args

import msgspec

from grader.languages.base import BuildSettings, Language
from grader.languages.syntax import Syntax
from grader.model.messages import Message, verbatim

LANGUAGES: Mapping[str, type[Language]] = {
    package.name: import_module(f"{__package__}.{package.name}").LANGUAGE
    for package in pkgutil.iter_modules([str(Path(__file__).parent)])
    if package.ispkg
}
_SYNTAXES = {suffix: kind.syntax for kind in LANGUAGES.values() for suffix in kind.syntax.suffixes}
SOURCE_SUFFIXES = frozenset(_SYNTAXES)
_HEADERS = {suffix for kind in LANGUAGES.values() for suffix in kind.syntax.headers}


def _build_keys() -> list[tuple[str, object, object]]:
    """A key that two languages share takes the values of both, and the default of the more usual language."""
    keys = defaultdict(list)
    for kind in sorted(LANGUAGES.values(), key=lambda kind: kind.only_on_request):
        for field in msgspec.structs.fields(kind.settings_type):
            keys[field.name].append(field)
    return [
        (
            name,
            reduce(operator.or_, dict.fromkeys(field.type for field in fields)),
            fields[0].default,
        )
        for name, fields in keys.items()
    ]


if TYPE_CHECKING:

    class BuildBlock(BuildSettings, frozen=True):
        pass

else:
    BuildBlock = msgspec.defstruct(
        "BuildBlock",
        _build_keys(),
        bases=(BuildSettings,),
        module=__name__,
        namespace={"__doc__": "The rubric's `build` block, which holds the settings of every language."},
    )


def standards_of(language: str) -> tuple[str, ...]:
    """The values of `build.standard` that are this language's."""
    fields = msgspec.structs.fields(LANGUAGES[language].settings_type)
    return next((get_args(field.type) for field in fields if field.name == "standard"), ())


def language_of(file: str) -> str | None:
    """The language that builds a file of this name."""
    return next((name for name, kind in LANGUAGES.items() if file.endswith(kind.suffixes)), None)


def by_language(files: Iterable[str]) -> dict[str, list[str]]:
    """The files of each language. A header goes with every language among them that has such headers."""
    files = list(files)
    present = {language_of(file) for file in files if not any(map(file.endswith, _HEADERS))}
    groups: dict[str, list[str]] = {}
    for file in files:
        if usual := language_of(file):
            sharing = [
                name
                for name, kind in LANGUAGES.items()
                if name in present and file.endswith(kind.syntax.headers)
            ]
            for name in sharing or [usual]:
                groups.setdefault(name, []).append(file)
    return groups


def syntax_of(file: str) -> Syntax | None:
    """By the suffix of a file's name, in any case."""
    return _SYNTAXES.get(PurePosixPath(file).suffix.lower())


def toolchain_message(toolchain: str) -> Message:
    """A result's `compiler`, in a form that can be translated."""
    return next(filter(None, (kind.described(toolchain) for kind in LANGUAGES.values())), verbatim(toolchain))
