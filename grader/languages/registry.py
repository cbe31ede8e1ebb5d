"""The languages. Each is a package beside this file that exports a `Language` class as `LANGUAGE`."""

import pkgutil
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:

    class BuildBlock(BuildSettings, frozen=True):
        pass

else:
    BuildBlock = msgspec.defstruct(
        "BuildBlock",
        [
            (field.name, field.type, field.default)
            for kind in LANGUAGES.values()
            for field in msgspec.structs.fields(kind.settings_type)
        ],
        bases=(BuildSettings,),
        module=__name__,
        namespace={"__doc__": "The rubric's `build` block, which holds the settings of every language."},
    )


def language_of(file: str) -> str | None:
    """The language that builds a file of this name."""
    return next((name for name, kind in LANGUAGES.items() if file.endswith(kind.suffixes)), None)


def syntax_of(file: str) -> Syntax | None:
    """By the suffix of a file's name, in any case."""
    return _SYNTAXES.get(PurePosixPath(file).suffix.lower())


def toolchain_message(toolchain: str) -> Message:
    """A result's `compiler`, in a form that can be translated."""
    return next(filter(None, (kind.described(toolchain) for kind in LANGUAGES.values())), verbatim(toolchain))
