"""Every text that can be shown has a Korean translation with the same fields."""

import ast
import io
from collections import defaultdict
from functools import cache
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from jinja2 import nodes

import grader
from grader.model.messages import TRANSLATIONS
from grader.report.environment import TEMPLATES, environment
from grader.report.extraction import extracted, untranslated
from grader.report.locales import LOCALES
from grader.resources import DATA

TRANSLATED = [locale for locale in LOCALES if locale != "en"]


def python_messages(source):
    """Each `msg` call's line, its text (None if not a literal) and its keywords (None if they are `**`)."""
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) in ("msg", "nmsg"):
            keywords = {keyword.arg for keyword in call.keywords}
            text = call.args[0].value if isinstance(call.args[0], ast.Constant) else None
            yield call.lineno, text, None if None in keywords else keywords


def template_messages(source):
    for call in environment("en").parse(source).find_all(nodes.Call):
        if getattr(call.node, "name", None) in ("msg", "nmsg"):
            text = call.args[0].value if isinstance(call.args[0], nodes.Const) else None
            yield call.lineno, text, None if call.dyn_kwargs else {keyword.key for keyword in call.kwargs}


@cache
def messages():
    code = [file for file in Path(grader.__file__).parent.rglob("*.py") if "kit" not in file.parts[-3:-1]]
    readers = (
        (code, python_messages),
        (TEMPLATES.rglob("*.html"), template_messages),
    )
    return [
        (f"{file.relative_to(DATA)}:{line}", text, keywords)
        for files, read in readers
        for file in sorted(files)
        for line, text, keywords in read(file.read_text(encoding="utf-8"))
    ]


def first(forms):
    return forms if isinstance(forms, str) else forms[0]


@cache
def entries(locale):
    files = sorted((TRANSLATIONS / locale).glob("*.po"))
    return [
        (file.name, first(entry.id), first(entry.string))
        for file in files
        for entry in read_po(io.BytesIO(file.read_bytes()), locale)
        if entry.id
    ]


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def fail_listing(title, faults):
    if faults := list(faults):
        pytest.fail("\n".join([f"{title} ({len(faults)}):", *faults]), pytrace=False)


def test_the_search_finds_messages_in_code_and_templates():
    assert list(python_messages('msg("a " "{b}", b=msg(c))')) == [(1, "a {b}", {"b"}), (1, None, set())]
    assert list(template_messages("{{ x or msg('a {b}', b=1) }}")) == [(1, "a {b}", {"b"})]
    assert {"Likely mistake", "Likely mistake: {mistake}"} <= {text for _, text, _ in messages()}


def test_every_message_is_a_literal_and_is_given_its_fields():
    fail_listing(
        "Messages that are not literals, or lack a value",
        (
            f"{where}: {text!r}"
            for where, text, keywords in messages()
            if text is None or (keywords is not None and not fields(text) <= keywords)
        ),
    )


@pytest.mark.parametrize("locale", TRANSLATED)
def test_every_message_is_translated(locale):
    texts = extracted()
    assert {text for _, text, _ in messages() if text} | {"Seven Poker"} <= {first(text.id) for text in texts}
    texts.add("Nobody has translated this.")
    assert [text.id for text in untranslated(texts, locale)][1:] == ["Nobody has translated this."]


@pytest.mark.parametrize("locale", TRANSLATED)
def test_translations_keep_their_fields(locale):
    fail_listing(
        "Translations whose fields differ",
        (
            f"{file}: {text!r} -> {translation!r}"
            for file, text, translation in entries(locale)
            if translation and fields(text) - {"count"} != fields(translation) - {"count"}
        ),
    )


@pytest.mark.parametrize("locale", TRANSLATED)
def test_no_text_has_two_translations(locale):
    """The files share one catalog, so the last would silently win."""
    readings = defaultdict(dict)
    for file, text, translation in entries(locale):
        readings[text][translation] = file
    fail_listing(
        "Texts translated in two ways",
        (f"{text!r}: {ways}" for text, ways in readings.items() if len(ways) > 1),
    )
