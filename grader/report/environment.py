"""The Jinja2 environment behind every page.

Templates write `{{ msg("Line {line}", line=3) }}` as Python does. Any `Message` that a template prints comes
out in the page's language, with its `backquoted` parts as code and its values as plain text.
"""

import os
import re
from base64 import b64encode
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

from jinja2 import BytecodeCache, Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from grader.cache import built_once
from grader.languages.registry import toolchain_message
from grader.model.errors import UsageError
from grader.model.messages import Locale, Message, msg, nmsg, renamed, say, translatable
from grader.report import hints, scores
from grader.report.exhibits import face_of, side_by_side
from grader.report.scores import replay_command
from grader.report.source import highlighted, paired_lines
from grader.report.text import lines_of, number, visible
from grader.resources import DATA
from grader.version import VERSION

TEMPLATES = DATA / "reports"


@cache
def environment(locale: Locale) -> Environment:
    """Template names are relative to `reports/`."""
    jinja = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=partial(_shown, locale),
        bytecode_cache=_bytecode_cache(),
    )
    jinja.filters.update(
        number=number, say=partial(say, locale=locale), digest=_digest, toolchain=toolchain_message
    )
    jinja.filters.update(translated=lambda title: translatable(title).say(locale))
    jinja.globals.update(
        locale=locale,
        version=VERSION,
        msg=msg,
        nmsg=nmsg,
        asset=asset,
        face_of=face_of,
        highlighted=highlighted,
        lines_of=lines_of,
        paired_lines=paired_lines,
        side_by_side=side_by_side,
        replay_command=replay_command,
        hint_about=hints.about,
        hint_headline=hints.headline,
        suspect_lines=hints.suspect_lines,
        WHERE_TO_LOOK=hints.TITLE,
        GUESS=hints.GUESS,
        sections_of=scores.sections_of,
        kind_of=lambda exhibit: exhibit.__struct_config__.tag,
        PARTIAL_CREDIT=scores.PARTIAL_CREDIT,
        STATES=scores.STATES,
        STATUSES=scores.STATUSES,
        FLAG_KINDS=scores.FLAG_KINDS,
    )
    return jinja


@cache
def asset(name: str) -> Markup:
    """A style sheet or script of `reports/`, to be put inline."""
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


@cache
def design_stamp() -> str:
    """Changes whenever a template, a translation or the code that draws pages does."""
    digest = sha256(VERSION.encode())
    files = [*TEMPLATES.rglob("*"), *Path(__file__).parent.rglob("*.py")]
    for file in sorted(filter(Path.is_file, files)):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _shown(locale: Locale, value: object) -> object:
    if isinstance(value, Message):
        values = {name: _shown(locale, field) for name, field in value.values.items()}
        html = _as_html(value.pattern(locale)).format_map(values)
        names = {old: str(escape(new)) for old, new in value.names.items()}
        return Markup(renamed(str(html), names, "<code>.*?</code>")) if names else html
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _as_html(pattern: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(visible(pattern)))))


def _digest(script: str) -> Markup:
    """How a content security policy names the one script that may run."""
    return Markup(f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'")


def _bytecode_cache() -> BytecodeCache | None:
    with suppress(OSError, UsageError):
        if os.access(folder := built_once("templates", VERSION, lambda _: None), os.W_OK):
            return FileSystemBytecodeCache(str(folder))
    return None
