"""Writes a first rubric, with a comment on whatever an instructor is likely to change."""

import os
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from grader.assignments.homework.drafting import calls, checks
from grader.assignments.homework.drafting.folder import MODEL_NAMES, CourseFolder
from grader.formats.yaml_files import on_one_line
from grader.languages.registry import LANGUAGES
from grader.model.errors import UsageError
from grader.model.messages import Locale, Message, msg

Kind = Literal["console", "functions", "unit_tests"]
POINTS = 10  # for each check
_USUAL_STANDARDS = {"c": "c17", "cpp": "c++17"}
_STANDARDS = {"89": "c90", "90": "c90", "99": "c99", "11": "c11", "17": "c17", "18": "c17"}
_STANDARDS |= {
    "++98": "gnu++98",
    "++03": "gnu++98",
    **{f"++{year}": f"c++{year}" for year in (11, 14, 17, 20)},
}


@dataclass
class Draft:
    course: CourseFolder
    file: Path
    named_kind: Kind | None = None

    @property
    def kind(self) -> Kind:
        if self.named_kind:
            return self.named_kind
        if self.course.tests:
            return "unit_tests"
        return "console" if self.course.inputs or self.course.is_program else "functions"

    @property
    def guesses_cases(self) -> bool:
        return self.kind == "functions" or (self.kind == "console" and not self.course.inputs)

    def text(self, locale: Locale) -> str:
        lines = []
        for line, comment in self._lines():
            indent = line[: len(line) - len(line.lstrip())]
            lines += [f"{indent}# {comment.say(locale)}", line] if comment else [line]
        return "\n".join(lines) + "\n"

    def _lines(self) -> Iterator[tuple[str, Message | None]]:
        course, drafted = self.course, self._checks()
        yield (
            "format: 1",
            msg("docs/homework.md explains these keys. After a change, run `grade regress --rubric FILE`."),
        )
        yield f"title: {self._yaml(course.root.resolve().name)}", None
        yield f"assignment: {self.kind}", None
        if build := self._build():
            yield f"build: {self._yaml(build)}", msg("How submissions are built. The handout says so.")
        seconds = 2 if self.kind == "console" and course.language != "java" else 10
        stopped = msg("An endless loop is stopped after this.")
        if self.kind != "functions":
            yield f"limits: {{cpu_seconds: {seconds}}}", stopped
        yield "\nrules:", None
        if self.kind == "functions":
            yield "  seconds: 2", stopped
        yield '  task: ""', msg("What the handout asks for, in Markdown.")
        if files := self._files():
            yield f"  files: {self._yaml(files)}", msg("What students hand in.")
        if course.model:
            yield (
                f"  model: {self._yaml(course.model)}",
                msg("Its answers are the right ones. Students never get it."),
            )
        if course.starter:
            yield f"  starter: {self._yaml(course.starter)}", None
        if self.kind == "functions" and course.setup:
            yield f"  setup: {self._yaml(course.setup)}", None
        if self.kind == "unit_tests":
            yield f"  tests: {self._yaml(course.test_paths)}", None
        if self.kind == "console":
            yield "  compare: tokens", msg("Spaces and line breaks are free. Or write exact, or numbers.")
        guess = msg("These cases are guesses. Replace them with your own.")
        yield "  checks:", guess if self.guesses_cases else None
        for number, (item, check) in enumerate(drafted.items()):
            yield f"    {item}:", None
            for key, value in check.items():
                if key in ("cases", "calls") and isinstance(value, list):
                    yield (
                        "\n".join([f"      {key}:", *(f"        - {self._yaml(each)}" for each in value)]),
                        None,
                    )
                else:
                    yield f"      {key}: {self._yaml(value)}", None
            if self.kind == "console" and self.guesses_cases:
                more = '        # - {generate: 10, input: "{n = 1..9}\\n{n x 0..100}"}'
                yield more, msg("Or draw cases from a template. Those that fail are shrunk.")
            if course.language in _USUAL_STANDARDS and not number:
                yield (
                    "      # memory: true",
                    msg("Fail this check for a leak, an overrun or a use after free."),
                )
        hide = msg("Points. To keep an item's cases from students, write {{points: 10, hidden: true}}.")
        yield "", None
        yield "items:", hide
        yield from ((f"  {item}: {POINTS}", None) for item in drafted)
        yield "# partial_credit: true", msg("Let a failed item earn the share of its cases that pass.")
        if self.kind == "unit_tests":  # where nothing is generated
            return
        seed = secrets.token_hex(8)
        yield (
            f'hidden: {{seed: "{seed}"}}',
            msg("Grading draws other generated cases than the self-check does."),
        )

    def _checks(self) -> checks.Checks:
        course = self.course
        if self.kind == "console":
            section, drafted = "output", checks.from_inputs(course)
        elif self.kind == "functions":
            section, drafted = "functions", calls.from_functions(course)
        else:
            section, drafted = "tests", checks.from_tests(course.declared_tests)
        if not drafted:
            raise UsageError(
                msg(
                    "found nothing for a rubric of the kind {kind} to check; "
                    "add tests, .in files or functions, or name another --kind",
                    kind=self.kind,
                )
            )
        named: checks.Checks = {}
        for name, check in drafted.items():
            item = f"{section}.{re.sub(r'[^A-Za-z0-9_]+', '_', name).strip('_').lower() or 'cases'}"
            named[f"{item}_{len(named) + 1}" if item in named else item] = check
        return named

    def _files(self) -> list[str]:
        """A lone `model.c` stands for a file that students call something else."""
        course, names = self.course, list(self.course.sources)
        if len(names) != 1 or Path(names[0]).stem.lower() not in MODEL_NAMES or not course.language:
            return names
        if self.kind == "console":
            return [LANGUAGES[course.language].main_file]
        if self.kind == "unit_tests" and course.model and course.model.is_file():
            return [course.tested_file or names[0]]
        return (
            [f"answer{Path(names[0]).suffix}"]
            if self.kind == "functions" and course.language != "java"
            else names
        )

    def _build(self) -> dict[str, object]:
        course = self.course
        if course.language not in _USUAL_STANDARDS:
            return {"packages": course.packages} if course.packages else {}
        standard, flags = _USUAL_STANDARDS[course.language], []
        for flag in course.compiler_flags:
            stated = _STANDARDS.get("90" if flag == "-ansi" else re.sub("^-std=c", "", flag), "")
            if stated and ("++" in stated) == (course.language == "cpp"):
                standard = stated
            elif not stated:
                flags.append(flag)
        if self.kind == "unit_tests":
            standard = {"gnu++98": "c++14", "c++11": "c++14"}.get(standard, standard)
            flags = [flag for flag in flags if not re.match("(?i)-l(?:gtest|gmock|catch)", flag)]
        return {"standard": standard, "flags": flags or ["-Wall"]}

    def _yaml(self, value: object) -> str:
        """On one line, and in quotes only where it needs them."""
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key}: {self._yaml(each)}" for key, each in value.items()) + "}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._yaml, value))}]"
        return on_one_line(
            os.path.relpath(value, self.file.parent) if isinstance(value, Path) else str(value)
        )
