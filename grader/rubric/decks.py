"""The decks of a rubric: the assignment's built-in ones, the course's own, and the hidden ones."""

import os
from difflib import get_close_matches
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.formats.yaml_files import Node, parse_yaml, read_yaml
from grader.judging.assignment import Deck
from grader.model.errors import UsageError
from grader.model.messages import joined, msg
from grader.resources import DATA
from grader.rubric.discovery import assignment_class, is_path
from grader.rubric.rubric import Rubric, plain

BUILT_IN_DECKS = DATA / "fixtures" / "decks"
DECK_SUFFIXES = (".yaml", ".yml")


def built_in_deck_files(rubric: Rubric) -> list[Path]:
    return [] if is_path(rubric.assignment) else _in_folder(BUILT_IN_DECKS / rubric.assignment)


def own_deck_files(rubric: Rubric) -> list[Path]:
    named = (*rubric.decks, *rubric.hidden.decks)
    return list(dict.fromkeys(file for name in named for file in decks_at(Path(name))))


def deck_files(rubric: Rubric) -> list[Path]:
    return [*built_in_deck_files(rubric), *own_deck_files(rubric)]


def deck_named(name: str, rubric: Rubric) -> Deck:
    """One that the rulings hold, or a deck file."""
    return rubric.load_assignment().named_decks().get(name) or read_deck(find_deck(name, rubric), rubric)


def find_deck(name: str, rubric: Rubric) -> Path:
    """By path, or by name. A course's own deck comes before a built-in one of the same name."""
    named = {file.stem: file for file in deck_files(rubric)}
    if os.path.isfile(name):
        return Path(name)
    if found := named.get(name.removesuffix(".yaml")):
        return found
    close = [msg("did you mean `{word}`?", word=each) for each in get_close_matches(name, named, 1)]
    raise UsageError(
        joined(
            [
                msg("there is no deck `{name}`;", name=name),
                *close,
                msg("`grade play` lists those of the rubric that --rubric names"),
            ],
            " ",
        )
    )


def read_deck(path: Path, rubric: Rubric) -> Deck:
    return _deck(read_yaml(path, rubric.encodings), rubric)


def parse_deck(line: str, name: str, rubric: Rubric) -> Deck:
    return _deck(parse_yaml(line, name), rubric)


def _deck(node: Node, rubric: Rubric) -> Deck:
    kind = assignment_class(rubric.assignment)
    deck: Deck = node.convert(kind.deck_type)
    if not deck.rules:
        return deck
    inherited = parse_yaml(msgspec.json.encode(rubric.rules).decode(), rubric.source)
    rules = node.at("rules").over(inherited).convert(kind.rules_type)
    return replace(deck, rules={name: plain(getattr(rules, name)) for name in deck.rules})


def decks_at(path: Path) -> list[Path]:
    if files := [path] if path.is_file() else _in_folder(path):
        return files
    raise UsageError(
        msg("there is no deck at {path}; a path starts from the rubric's folder", path=str(path))
    )


def _in_folder(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in DECK_SUFFIXES)
