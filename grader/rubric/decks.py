"""The decks of a rubric: the assignment's built-in ones, the course's own, and the hidden ones."""

from pathlib import Path

from grader.assignments.base import Deck
from grader.errors import UsageError
from grader.resources import DATA
from grader.rubric.discovery import assignment_class, is_path
from grader.rubric.rubric import Rubric
from grader.yaml_files import load_yaml

BUILT_IN_DECKS = DATA / "fixtures" / "decks"
DECK_SUFFIXES = (".yaml", ".yml")


def built_in_deck_files(rubric: Rubric) -> list[Path]:
    return [] if is_path(rubric.assignment) else _in_folder(BUILT_IN_DECKS / rubric.assignment)


def own_deck_files(rubric: Rubric) -> list[Path]:
    named = (*rubric.decks, *rubric.hidden.decks)
    return list(dict.fromkeys(file for name in named for file in decks_at(Path(name))))


def deck_files(rubric: Rubric) -> list[Path]:
    return [*built_in_deck_files(rubric), *own_deck_files(rubric)]


def read_deck(path: Path, rubric: Rubric) -> Deck:
    deck: Deck = load_yaml(path, assignment_class(rubric.assignment).deck_type)
    return deck


def decks_at(path: Path) -> list[Path]:
    if files := [path] if path.is_file() else _in_folder(path):
        return files
    raise UsageError(f"there is no deck at {path}; a path starts from the rubric's folder")


def _in_folder(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in DECK_SUFFIXES)
