"""The kit and the driver of an assignment, drawn from its `kit/` folder under one rubric's rulings.

kit/handout.<locale>.md.j2   extends the frame that this package keeps
kit/<language>/              what students get
kit/driver/<language>/       what grading adds: the binding from commands to the student's functions
"""

import inspect
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from grader.judging.assignment import Assignment, DeckT, Handout, RulesT
from grader.languages.base import Driver
from grader.languages.registry import LANGUAGES
from grader.model.messages import Locale, translated

_SHARED_KIT = Path(__file__).parent / "kit"


class HandoutRow(NamedTuple):
    id: str
    title: str
    points: float | None
    readings: list[str]  # several if a ruling is open


class CalledAssignment(Assignment[RulesT, DeckT]):
    rubric_name: ClassVar[str]
    # Files of the kit that grading uses too.
    course_names: ClassVar[tuple[str, ...]] = ()

    def template_values(self) -> Mapping[str, object]:
        """What the templates need beyond `rules`."""
        return {}

    def starter(self, language: str) -> Mapping[str, str]:
        files = self.files()[language]
        return {name: self._render(f"{language}/{name}") for name in (*files.required, *files.optional)}

    def kit(self, language: str, handout: Handout) -> Mapping[str, str]:
        values = {"language": language, "handout": handout, "handed_in": list(self.starter(language))}
        handouts = {
            f"HANDOUT.{locale}.md": self._render(
                f"handout.{locale}.md", sections=self._sections(handout, locale), **values
            )
            for locale in get_args(Locale)
        }
        names = [*_names(self._folder / language), *_names(_SHARED_KIT / language)]
        return handouts | {name: self._render(f"{language}/{name}", **values) for name in names}

    def driver(self, language: str) -> Driver:
        def rendered(root: Path, folder: str) -> dict[str, str]:
            return {name: self._render(f"{folder}/{name}") for name in _names(root / folder)}

        in_kit = [*_names(self._folder / language), *_names(_SHARED_KIT / language)]
        course = {name: self._render(f"{language}/{name}") for name in in_kit if name in self.course_names}
        return Driver(
            bound=course | rendered(self._folder, f"driver/{language}"),
            shared=LANGUAGES[language].call_driver(),
            entry=LANGUAGES[language].call_entry,
            starter=self.starter(language),
        )

    @property
    def _folder(self) -> Path:
        """That of the nearest class with a kit, so that a course can subclass an assignment."""
        folders = (Path(inspect.getfile(kind)).parent / "kit" for kind in type(self).__mro__)
        return next(folder for folder in folders if (folder / "driver").is_dir())

    def _render(self, name: str, **values: object) -> str:
        template = _templates(self._folder).select_template([f"{name}.j2", name])
        return template.render(rules=self.rules, rubric=self.rubric_name, **self.template_values(), **values)

    def _sections(self, handout: Handout, locale: Locale) -> dict[str, list[HandoutRow]]:
        """Every rule in the words that reports use, so that the two can never differ."""
        rules: Any = self.rules
        variants = [
            type(self)(replace(rules, **{name: value})).items()
            for name, values in handout.open_rules.items()
            for value in values
        ]
        sections: dict[str, list[HandoutRow]] = {}
        for name, rule in self.items().items():
            is_open = set(rule.settings) & set(handout.open_rules)
            texts = [items[name].text for items in variants] if is_open else [rule.text]
            readings = list(dict.fromkeys(text.say(locale) for text in texts))
            title = name.partition(".")[0].replace("_", " ").capitalize()
            row = HandoutRow(name, rule.title.say(locale), handout.points.get(name), readings)
            sections.setdefault(translated(title, locale), []).append(row)
        return sections


def _names(folder: Path) -> Iterator[str]:
    return (file.name.removesuffix(".j2") for file in sorted(folder.glob("[!.]*")) if file.is_file())


@cache
def _templates(folder: Path) -> Environment:
    return Environment(
        loader=FileSystemLoader([folder, _SHARED_KIT]),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
