"""A rubric with the bytes of every file that grading reads, so that a worker needs no shared disk."""

import hashlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.cache import built_once
from grader.digests import digest_of, files_under, needed_bytes
from grader.rubric.decks import deck_files, own_deck_files
from grader.rubric.discovery import code_files, is_path
from grader.rubric.rubric import Hidden, Rubric


@dataclass(frozen=True)
class Bundle:
    rubric: Rubric
    files: dict[str, bytes]  # by absolute path on the machine that packed them
    named: frozenset[str]  # the paths as the rubric states them, some of which are folders
    # Of all that the rubric contributes to a verdict. Points, titles and deadlines are no part of it.
    digest: str

    def unpack(self) -> Rubric:
        """The rubric, pointing at files that this machine has."""
        with suppress(OSError):
            if all(Path(name).read_bytes() == content for name, content in self.files.items()):
                return self.rubric
        root = built_once("course", repr((self.digest, list(self.files))), self._write)
        return msgspec.convert(_moved(msgspec.to_builtins(self.rubric), self.named, root), Rubric)

    def _write(self, root: Path) -> None:
        root.chmod(0o700)
        for name, content in self.files.items():
            file = Path(f"{root}{name}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


def pack(rubric: Rubric) -> Bundle:
    ruled, decks = ruled_paths(rubric), own_deck_files(rubric)
    named = [*ruled, *decks, *([Path(rubric.assignment)] if is_path(rubric.assignment) else [])]
    digest = hashlib.sha256(
        msgspec.json.encode(
            [
                [rubric.assignment, rubric.rules, rubric.open_rules, rubric.build, rubric.limits],
                [rubric.languages, rubric.seed, rubric.encodings],
                digest_of([*code_files(rubric.assignment), *deck_files(rubric), *_files_in(ruled)]),
            ]
        )
    )
    # Each deck is named, so that one added to its folder later is not picked up halfway.
    public = own_deck_files(rubric.public())
    hidden = Hidden(rubric.hidden.seed, tuple(str(deck) for deck in decks if deck not in public))
    return Bundle(
        replace(rubric, decks=tuple(map(str, public)), hidden=hidden),
        {str(file): needed_bytes(file) for file in _files_in(named)},
        frozenset(map(str, named)),
        digest.hexdigest(),
    )


def ruled_paths(rubric: Rubric) -> list[Path]:
    """The files and folders that the rulings name, under any reading."""
    paths: list[Path] = []
    for reading in ({}, *rubric.readings()):
        assignment = rubric.load_assignment(reading)
        msgspec.to_builtins(assignment.rules, enc_hook=paths.append)
        paths += assignment.course_files()
    return list(dict.fromkeys(paths))


def _files_in(paths: Iterable[Path]) -> list[Path]:
    return [file for path in paths for file in files_under(path)]


def _moved(value: object, named: Collection[str], root: Path) -> object:
    if isinstance(value, dict):
        return {key: _moved(each, named, root) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_moved(each, named, root) for each in value]
    return f"{root}{value}" if isinstance(value, str) and value in named else value
