"""Makes a test of each deck, skeleton and item of a rubric: the checks of `grade regress`, one by one."""

import warnings
from collections.abc import Callable, Generator, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest
from rich.console import Console

from grader.engine.course import RubricCheck, replay, starter_warnings
from grader.model.errors import UsageError
from grader.model.messages import Message, joined, msg
from grader.pytest_plugin.course import CourseUnderTest, course_of, failing_on_misuse
from grader.report.terminal_exhibits import drawn
from grader.report.text import visible
from grader.rubric.decks import built_in_deck_files, own_deck_files
from grader.rubric.loading import built_in_rubrics


class RubricPlugin:
    def __init__(self, config: pytest.Config, name: str) -> None:
        try:
            self.course = course_of(config, name)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """A course's folder holds students' code too, which pytest would import outside the sandbox."""
        if config.args_source != config.ArgsSource.INVOCATION_DIR:
            return None
        is_beside = collection_path.parent == config.invocation_params.dir and collection_path.is_dir()
        return True if is_beside and collection_path.name != "tests" else None

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            rubric = self.course.rubric
            path = built_in_rubrics().get(rubric.source, Path(rubric.source))
            file = RubricFile.from_parent(collector, path=path, nodeid=path.name, course=self.course)
            report.result.insert(0, file)
        return report


class RubricFile(pytest.File):
    def __init__(self, *, course: CourseUnderTest, **node: Any) -> None:
        super().__init__(**node)
        self.course = course

    def collect(self) -> Iterator[pytest.Item]:
        for name, run in self._tests():
            yield RubricTest.from_parent(self, name=name, run=run)

    def _tests(self) -> Iterator[tuple[str, Callable[[], None]]]:
        rubric = self.course.rubric
        own = own_deck_files(rubric)
        stems = [file.stem for file in own]
        for file in own:
            name = file.stem if stems.count(file.stem) == 1 else f"{file.parent.name}/{file.stem}"
            yield f"deck[{name}]", partial(self._deck, file)
        for file in built_in_deck_files(rubric):
            if rubric.is_built_in:
                yield f"deck[{file.stem}]", partial(self._deck, file)
            else:
                yield f"built_in_deck[{file.stem}]", partial(self._built_in_deck, file)
        for language in rubric.languages:
            yield f"skeleton[{language}]", partial(self._skeleton, language)
        yield "model", self._model
        for name, item in rubric.items.items() if rubric.model else ():
            if not item.manual:
                yield f"item[{name}]", partial(self._item, name)

    def _deck(self, file: Path) -> None:
        played = replay(file, self.course.rubric)
        if not played.agrees:
            remedy = msg(
                "If the change is meant, run `grade regress --rubric {rubric} --update`.",
                rubric=self.config.getoption("--rubric"),
            )
            self._fail(joined([played.difference(), remedy]))

    def _built_in_deck(self, file: Path) -> None:
        """Its golden transcript is of the built-in rulings, so a course that differs has not failed."""
        if not replay(file, self.course.rubric).agrees:
            pytest.xfail(self._said(msg("This rubric's rulings change the play of this deck.")))

    def _skeleton(self, language: str) -> None:
        if not self.course.grader.toolchain(language):
            pytest.skip(
                self._said(msg("Nothing is installed here that builds {language}.", language=language))
            )
        if (check := self.course.checker.skeleton(language)) is None:
            pytest.skip(self._said(msg("There is no skeleton in {language}.", language=language)))
        for warning in starter_warnings(self.course.grader, only=language):
            warnings.warn(self._said(warning), stacklevel=1)
        self._require(check)

    def _model(self) -> None:
        if self.course.rubric.model is None:
            hint = msg(
                "Name a solution under `model` to confirm that full marks and every item can be reached."
            )
            pytest.skip(self._said(hint))
        self._require(self.course.checker.model())

    def _item(self, name: str) -> None:
        self._require(self.course.checker.item(name))

    def _require(self, check: RubricCheck) -> None:
        if not check.holds:
            console = Console(width=110, color_system=None, markup=False, highlight=False, emoji=False)
            with console.capture() as exhibits:
                for exhibit in check.exhibits:
                    console.print(drawn(exhibit, self.course.locale))
            self._fail(joined([check.text, exhibits.get().rstrip()]))

    def _fail(self, text: Message) -> None:
        pytest.fail(self._said(text).rstrip(), pytrace=False)

    def _said(self, text: Message) -> str:
        return visible(text.say(self.course.locale))


class RubricTest(pytest.Item):
    def __init__(self, *, run: Callable[[], None], **node: Any) -> None:
        super().__init__(**node)
        self.run = run

    @failing_on_misuse()
    def runtest(self) -> None:
        self.run()

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
