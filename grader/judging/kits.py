"""Writes starters, kits and handouts from the templates in an assignment's `kit/` folder.

kit/handout.<locale>.md.j2   the handout; it may import `rules.j2` from this package's `kit/`
kit/<language>/              what students get; a file whose name ends in `.in` is left out
kit/driver/<language>/       what grading adds
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.judging.assignment import Assignment, Handout
from grader.judging.rulings import with_ruling
from grader.model.messages import Locale, msg, translated


class HandoutRow(NamedTuple):
    id: str
    title: str
    points: float | None
    readings: list[str]  # several if a ruling is open


@dataclass(frozen=True)
class KitWriter:
    folders: tuple[Path, ...]  # a file in an earlier one hides those of its name in the later ones
    values: Mapping[str, object]

    def render(self, name: str, **values: object) -> str:
        return (
            _templates(self.folders).select_template([f"{name}.j2", name]).render({**self.values, **values})
        )

    def names(self, subfolder: str) -> list[str]:
        paths = (path for folder in self.folders for path in sorted((folder / subfolder).glob("[!.]*")))
        names = (path.name.removesuffix(".j2") for path in paths if path.is_file() and path.suffix != ".in")
        return list(dict.fromkeys(names))

    def files(self, subfolder: str, names: Iterable[str] | None = None, **values: object) -> dict[str, str]:
        """Those named, or all."""
        names = self.names(subfolder) if names is None else names
        return {name: self.render(f"{subfolder}/{name}", **values) for name in names}


def handout_sections(
    assignment: Assignment[Any, Any], handout: Handout, locale: Locale
) -> dict[str, list[HandoutRow]]:
    """Every rule in the words that reports use, so that the two can never differ."""
    variants = [
        with_ruling(assignment, name, value).items()
        for name, values in handout.open_rules.items()
        for value in values
    ]
    sections: dict[str, list[HandoutRow]] = {}
    for name, rule in assignment.items().items():
        is_open = set(rule.settings) & set(handout.open_rules)
        texts = [items[name].text for items in variants if name in items] if is_open else [rule.text]
        readings = list(dict.fromkeys(text.say(locale) for text in texts))
        row = HandoutRow(name, rule.title.say(locale), handout.points.get(name), readings)
        sections.setdefault(section_title(name, locale), []).append(row)
    return sections


def with_terms(page: str, handout: Handout, locale: Locale) -> str:
    """Every handout ends with whatever else in the rubric changes a score."""
    if not handout.terms:
        return page
    heading = msg("What else changes your score").say(locale)
    lines = "".join(f"- {term.say(locale)}\n" for term in handout.terms)
    return f"{page.rstrip()}\n\n## {heading}\n\n{lines}"


def section_title(item: str, locale: Locale) -> str:
    return translated(item.partition(".")[0].replace("_", " ").capitalize(), locale)


@cache
def _templates(folders: tuple[Path, ...]) -> Environment:
    return Environment(
        loader=FileSystemLoader(folders),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
