"""The course's own programs, and the files that students hand in."""

from collections.abc import Iterable
from pathlib import Path

from grader.digests import files_under
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.judging.assignment import Files
from grader.languages.registry import LANGUAGES
from grader.model.errors import UsageError

# Each language's usual file, and a program that does nothing. Java's class is named after its file.
_EMPTY_PROGRAMS = {
    "cpp": ("main.cpp", "#include <iostream>\n\nint main() {\n    // Your code here.\n    return 0;\n}\n"),
    "python": ("main.py", "# Your code here.\n"),
    "javascript": ("main.js", "// Your code here.\n"),
    "java": (
        "Main.java",
        "public class NAME {\n    public static void main(String[] args) {\n"
        "        // Your code here.\n    }\n}\n",
    ),
}


def language_of(name: str) -> str | None:
    return next((each for each, kind in LANGUAGES.items() if name.endswith(kind.suffixes)), None)


def by_language(names: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for name in names:
        if language := language_of(name):
            groups.setdefault(language, []).append(name)
    return groups


def names_in(path: Path | None) -> list[str]:
    return [file.name for file in files_under(path)] if path else []


def read_program(path: Path, language: str) -> dict[str, str]:
    """One file, or those of one language in a folder. They are built side by side, as a submission's are."""
    return {
        file.name: decode(read_users_file(file, limits.SOURCE_BYTES)).text
        for file in files_under(path)
        if language_of(file.name) == language
    }


def only_language(path: Path) -> str:
    if len(languages := list(by_language(names_in(path)))) != 1:
        found = f"programs in {' and '.join(languages)}" if languages else "no source file"
        raise UsageError(f"the model {path} holds {found}; name one program, as a file or a folder")
    return languages[0]


def expected_files(names: tuple[str, ...], first: Iterable[str]) -> dict[str, Files]:
    """Without `names`, any language will do, and those in `first` lead. A lone file may be named freely."""
    for name in names:
        if language_of(name) is None or "/" in name:
            suffixes = ", ".join(kind.suffixes[0] for kind in LANGUAGES.values())
            raise UsageError(f"`{name}` in `files` is not a source file's name; end one in {suffixes}")
    groups = by_language(names) or {each: [_EMPTY_PROGRAMS[each][0]] for each in (*first, *_EMPTY_PROGRAMS)}
    return {language: Files(tuple(own), any_name=len(own) == 1) for language, own in groups.items()}


def empty_program(language: str, files: Files) -> dict[str, str]:
    main = next((name for name in files.required if not name.endswith((".h", ".hpp"))), files.required[0])
    text = _EMPTY_PROGRAMS[language][1].replace("NAME", Path(main).stem)
    return {**dict.fromkeys(files.required, ""), main: text}
