"""The unit-test assignment, as the engine sees it."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from grader.assignments.homework.assignment import Example, Homework
from grader.assignments.homework.model import names_in, read_program
from grader.assignments.unit_tests.building import Tests
from grader.assignments.unit_tests.examiner import UnitTestExaminer
from grader.assignments.unit_tests.rules import UnitTestDeck, UnitTestRules
from grader.assignments.unit_tests.suite import Suite, closeness
from grader.digests import needed_bytes
from grader.judging.assignment import Handout, Job, RulesError
from grader.judging.case_search import Catch, Survivor
from grader.languages.base import Driver, Extras
from grader.languages.frameworks import UnitTest
from grader.languages.registry import LANGUAGES
from grader.model.errors import UsageError, did_you_mean
from grader.model.messages import Message, msg
from grader.sandbox.scratch import scratch_folder


class UnitTests(Homework[UnitTestRules, UnitTestDeck]):
    rules_type = UnitTestRules
    deck_type = UnitTestDeck

    def __init__(self, rules: UnitTestRules) -> None:
        super().__init__(rules)
        self.language, *others = self.files()
        if others or not LANGUAGES[self.language].test_frameworks():
            problem = msg(
                "unit tests are in one language, of {languages}; list only its files",
                languages=", ".join(name for name, kind in LANGUAGES.items() if kind.test_frameworks()),
            )
            raise RulesError(problem, "files")
        self._excerpts: dict[Tests, tuple[dict[str, str], dict[str, Path]]] = {}

    @cached_property
    def suite(self) -> Suite:
        """Read late, since a stored batch is shown without the course's files."""
        return Suite(self.rules, self.language, self._starter_files)

    @cached_property
    def hidden_tests(self) -> Tests:
        """Where a hidden check and a visible one name a test, the pattern that spells out more wins."""
        hidden = self._hidden_patterns
        visible = [
            each
            for item, check in self.rules.checks.items()
            if item not in self.hidden_items
            for each in check.tests
        ]
        named = self.suite.named(hidden)
        return tuple(test for test in named if closeness(hidden, test) > closeness(visible, test))

    @cached_property
    def tests_of(self) -> Mapping[str, Tests]:
        return {
            item: tuple(
                test
                for test in self.suite.named(check.tests)
                if item in self.hidden_items or test not in self.hidden_tests
            )
            for item, check in self.rules.checks.items()
        }

    @cached_property
    def visible_tests(self) -> Tests:
        shown = {
            test for item, tests in self.tests_of.items() if item not in self.hidden_items for test in tests
        }
        return tuple(test for test in self.suite.tests if test in shown)

    def excerpt(self, tests: Tests) -> tuple[dict[str, str], dict[str, Path]]:
        if tests not in self._excerpts:
            self._excerpts[tests] = self.suite.only(tests)
        return self._excerpts[tests]

    def driver_for(self, tests: Tests) -> Driver:
        return self.suite.framework.driver(self.excerpt(tests)[0])

    def driver(self, language: str) -> Driver:
        return self.driver_for(self.visible_tests)

    def extras(self) -> Extras:
        return self.suite.framework

    def examiner(self, job: Job[UnitTestDeck]) -> UnitTestExaminer:
        return UnitTestExaminer(self, job)

    def catch(self, survivor: Survivor) -> Catch | None:
        from grader.assignments.unit_tests.case_search import by_unused_test, by_varied_calls

        return by_unused_test(self, survivor) or by_varied_calls(self, survivor)

    def asked(self, item: str) -> Message:
        patterns = ", ".join(f"`{each}`" for each in self.rules.checks[item].tests)
        return msg("It must pass the tests {tests}.", tests=patterns)

    def examples(self) -> Mapping[str, Example]:
        return {
            item: [(msg("The tests"), "\n".join(f"{test.file}: {test.name}" for test in tests))]
            for item, tests in self.tests_of.items()
            if item not in self.hidden_items
        }

    def starter(self, language: str) -> Mapping[str, str]:
        own = self._starter_files
        files = dict(self.empty_starter(language))
        if self.rules.model and not own:
            model = read_program(self.rules.model, language)
            if len(model) == len(files) == 1:
                model = dict(zip(files, model.values(), strict=True))
            named = re.findall(r"\w+", "\n".join(self.excerpt(self.visible_tests)[0].values()))
            # The model's other files tell what a given header offers, and are not handed out.
            own = LANGUAGES[language].stubs(model, set(named))
        return {name: own.get(name, empty) for name, empty in files.items()}

    def kit(self, language: str, handout: Handout) -> Mapping[str, str | bytes]:
        sources, data = self.excerpt(self.visible_tests)
        # A starter's folder may hold a copy of the tests, with the hidden ones in it.
        course = {PurePosixPath(name).name for name in self.suite.files}
        given = {name: text for name, text in self._starter_files.items() if name not in course}
        copies = {name: needed_bytes(path) for name, path in data.items()}
        return {**given, **super().kit(language, handout), **sources, **copies}

    def rules_in_kit(self) -> UnitTestRules:
        sources, data = self.excerpt(self.visible_tests)
        checks = {
            # A pattern that named only tests which the kit lacks would be refused.
            item: replace(
                check,
                tests=tuple(
                    each
                    for each in check.tests
                    if any(closeness([each], test) for test in self.tests_of[item])
                ),
            )
            for item, check in self.rules.checks.items()
        }
        entries = dict.fromkeys(Path(PurePosixPath(name).parts[0]) for name in (*sources, *data))
        return replace(
            self.rules, tests=tuple(entries), checks=checks, model=None, starter=None, withheld_tests=()
        )

    def public_rules(self, shown: Collection[str]) -> UnitTestRules | None:
        rules = super().public_rules(shown)
        return rules and replace(rules, withheld_tests=self._hidden_patterns)

    def course_files(self) -> tuple[Path, ...]:
        return (*super().course_files(), *self.rules.tests)

    def model_in(self, languages: Collection[str]) -> Path | None:
        return self.rules.model

    def needs_model(self) -> bool:
        """Without one, a mistake in the tests would look like every student's."""
        return True

    def check_course(self, starter: Job[UnitTestDeck]) -> None:
        """A framework that is half installed would look like work that does not fit the tests."""
        super().check_course(starter)
        if starter.program.is_fallback:
            with scratch_folder() as folder:
                build = starter.language.build({}, self.suite.framework.driver({}), folder)
            if build.program is None:
                raise UsageError(
                    msg(
                        "{framework} does not build here; install it again. {error}",
                        framework=self.suite.framework.name,
                        error=build.log.first_error(),
                    )
                )

    def validate(self) -> None:
        try:
            suite = self.suite
        except RulesError as error:
            raise RulesError(error.message, "rules", *error.keys) from None
        if objection := suite.framework.objection(self.build):
            raise RulesError(objection, "build", "standard")
        names = [test.name for test in suite.tests if not test.is_disabled]
        for item, check in self.rules.checks.items():
            keys = ("rules", "checks", item, "tests")
            for index, pattern in enumerate(check.tests):
                if not suite.named([pattern]):
                    is_disabled = any(closeness([pattern], test) for test in suite.tests)
                    fix = (
                        msg("those that it fits are disabled, so enable one")
                        if is_disabled
                        else did_you_mean(pattern, names)
                    )
                    raise RulesError(
                        msg("`{pattern}` names no test; {fix}", pattern=pattern, fix=fix), *keys, index
                    )
            if not self.tests_of[item]:
                problem = msg(
                    "all the tests of {item} are hidden by another item; hide it too, or name others",
                    item=item,
                )
                raise RulesError(problem, *keys)
        self._check_interface()

    def named_decks(self) -> Mapping[str, UnitTestDeck]:
        return {
            f"{item}/{number}": UnitTestDeck(
                format=1, about=test.name, item=item, test=self.suite.label(test)
            )
            for item, tests in self.tests_of.items()
            for number, test in enumerate(tests, 1)
        }

    def tests_in(self, deck: UnitTestDeck) -> list[UnitTest]:
        if deck.item not in self.tests_of:
            fix = did_you_mean(deck.item, self.tests_of)
            raise UsageError(
                msg("a deck's `item` must name a check, not `{item}`; {fix}", item=deck.item, fix=fix)
            )
        labels = {test: self.suite.label(test) for test in self.tests_of[deck.item]}
        if not (found := [test for test, label in labels.items() if label == deck.test]):
            fix = did_you_mean(deck.test, list(labels.values()))
            raise UsageError(msg("`{pattern}` names no test; {fix}", pattern=deck.test, fix=fix))
        return found

    def transcript(self, deck: UnitTestDeck) -> str:
        return "".join(f"{self.suite.source(test)}\n" for test in self.tests_in(deck))

    @property
    def _hidden_patterns(self) -> tuple[str, ...]:
        own = (
            each
            for item, check in self.rules.checks.items()
            if item in self.hidden_items
            for each in check.tests
        )
        return (*self.rules.withheld_tests, *own)

    @cached_property
    def _starter_files(self) -> Mapping[str, str]:
        """A lone `starter.py` stands for the one file of its kind that students hand in."""
        if (path := self.rules.starter) is None:
            return {}
        files = read_program(path, self.language)
        alike = [name for name in self.rules.files if name.endswith(path.suffix)]
        return {alike[0]: files[path.name]} if path.name in files and len(alike) == 1 else files

    def _check_interface(self) -> None:
        """The model would pass with a file of its own that no student has, and every student would fail."""
        suite = self.suite
        had = {PurePosixPath(name).name for name in (*self.rules.files, *suite.files)}
        used = {
            PurePosixPath(name).name
            for text in suite.files.values()
            for name in suite.syntax.names_used(text)
        }
        for name in names_in(self.rules.model):
            if (
                name not in had
                and name.endswith(suite.syntax.suffixes)
                and {name, PurePosixPath(name).stem} & used
            ):
                problem = msg(
                    "the tests use {file}, which only the model has; add it to `files`, or a copy to `tests`",
                    file=name,
                )
                raise RulesError(problem, "rules", "files")
