"""Finds the texts that have no translation. `make translations` writes them to each language's `new.po`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from babel.messages import Catalog, extract, pofile
from jinja2.ext import babel_extract

from grader.model.messages import TRANSLATIONS, Locale, catalog_of
from grader.report.locales import LOCALES
from grader.report.scores import section_title
from grader.resources import DATA

_KEYWORDS = {"msg": None, "nmsg": (1, 2)}
_SOURCES: tuple[tuple[str, str, Any], ...] = (
    ("grader", "*.py", extract.extract_python),
    ("reports", "*.html", babel_extract),
)


def extracted() -> Catalog:
    """Every text of the code, the templates and the built-in rubrics, with its place."""
    catalog = Catalog()
    for folder, pattern, method in _SOURCES:
        for file in sorted((DATA / folder).rglob(pattern)):
            found = extract.extract_from_file(method, file, _KEYWORDS, options={"silent": "false"})
            for line, text, *_ in found:
                catalog.add(text, locations=[(str(file.relative_to(DATA)), line)])
    for file in sorted((DATA / "rubrics").glob("*.yaml")):
        for title in _titles(file):
            catalog.add(title, locations=[(str(file.relative_to(DATA)), 1)])
    return catalog


def _titles(file: Path) -> Iterator[str]:
    rubric = yaml.safe_load(file.read_bytes())
    yield rubric["title"]
    for name, item in rubric["items"].items():
        yield section_title(name.partition(".")[0]).text
        if isinstance(item, dict) and item.get("title"):
            yield item["title"]


def untranslated(texts: Catalog, locale: Locale) -> Catalog:
    known, missing = catalog_of(locale), Catalog(locale, fuzzy=False)
    for text in texts:
        if text.id and text.id not in known:
            missing.add(text.id, locations=text.locations)
    return missing


if __name__ == "__main__":
    for locale in LOCALES:
        if locale != "en" and len(missing := untranslated(extracted(), locale)):
            path = TRANSLATIONS / locale / "new.po"
            with path.open("ab") as file:
                pofile.write_po(file, missing, width=110, omit_header=True)
            print(f"{path}: {len(missing)} to translate")
