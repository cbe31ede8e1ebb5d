"""Looks for what would catch a mutant: a test that no check names, or a variation of the tests' calls.

Calls are run as homework of functions runs them, so the model gives their values.
"""

import dataclasses
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from grader.assignments.functions.assignment import Functions
from grader.assignments.functions.case_search import CallSearch
from grader.assignments.functions.cases import CallCase, steps_of
from grader.assignments.functions.generating import PlannedCase
from grader.assignments.functions.model import ModelFunctions
from grader.assignments.functions.rules import CallCheck, FunctionRules
from grader.assignments.functions.wire import request
from grader.assignments.homework.assignment import Homework
from grader.assignments.unit_tests.rules import ItemTests
from grader.formats.yaml_files import on_one_line
from grader.judging.assignment import Job
from grader.judging.case_search import Catch, Survivor
from grader.judging.checks import Check
from grader.languages.base import Program
from grader.languages.frameworks import Framework
from grader.languages.tested_calls import CallsOfTests
from grader.languages.tools import cached_files
from grader.model.errors import UsageError
from grader.model.messages import msg
from grader.sandbox.scratch import scratch_folder

if TYPE_CHECKING:
    from grader.assignments.unit_tests.assignment import UnitTests

HomeworkT = TypeVar("HomeworkT", bound=Homework[Any, Any])
_RAISED = re.compile(r"\b(?:raise|throw(?: +new)?) +([\w:.]+)")


def by_unused_test(assignment: "UnitTests", survivor: Survivor) -> Catch | None:
    suite, named = assignment.suite, {test for tests in assignment.tests_of.values() for test in tests}
    if not (unused := [suite.label(test) for test in suite.tests if not (test in named or test.is_disabled)]):
        return None
    checks = {label: ItemTests(tests=(label,)) for label in unused}
    other = _like(assignment, type(assignment)(replace(assignment.rules, checks=checks)))
    with ExitStack() as folders, suppress(UsageError):
        rebuilt = _rebuilt(survivor, other, folders)
        if lost := other.lost_items(rebuilt.job, ()):
            lost -= other.lost_items(rebuilt.unchanged(), ())
        if label := next((each for each in unused if each in lost), None):
            why = msg("It fails {test}, which no check names.", test=label)
            return Catch(why, msg("Add this to the `tests` of a check:"), f"- {on_one_line(label)}")
    return None


def by_varied_calls(assignment: "UnitTests", survivor: Survivor) -> Catch | None:
    """Not every test's calls can be read or made. A `UsageError` says so, and ends the search."""
    with ExitStack() as folders, suppress(UsageError):
        if calls := _calls(assignment, survivor):
            functions = _answerable(assignment, survivor, calls)
            rebuilt = _rebuilt(survivor, functions, folders)
            return _TestSearch(functions, rebuilt, assignment.suite.framework).run()
    return None


class _TestSearch(CallSearch):
    tries_stated = True  # a test may not look at all that its calls give

    def __init__(self, functions: Functions, survivor: Survivor, framework: Framework) -> None:
        super().__init__(functions, survivor, states_answers=True)
        self.framework, self._raised = framework, functions.rules.raises or ()

    def written(self, check: Check) -> Catch:
        steps, item = check.case.deck.steps, check.item
        line = self.framework.assertions([(step.source, step.expected) for step in steps], self._raised)
        advice = msg("Add this to a test of {item}:", item=item)
        if line is None:
            line = "; ".join(map(str, steps))
            advice = msg("Make these calls, here written as in Python, in a test of {item}:", item=item)
        return Catch(self.examiner.explain(check).summary, advice, line, is_guess=True)


def _calls(assignment: "UnitTests", survivor: Survivor) -> list[CallCase]:
    suite, found = assignment.suite, dict[object, CallCase]()
    if (grammar := suite.syntax.grammar) is None:
        return []
    work = {**_setup(assignment, survivor), **survivor.job.sources}
    reader = cache(lambda file: CallsOfTests(suite.files[file], grammar, work))
    for item in (item for item in assignment.tests_of if item in survivor.items):
        for test in assignment.tests_of[item]:
            for given in suite.framework.parameters(test):
                with suppress(ValueError):  # it has no call, or one that this language's evaluator lacks
                    steps = steps_of("\n".join(reader(test.file).steps(test.start, test.end, given)))
                    request(steps, as_source=not grammar.braces)
                    found.setdefault(steps, CallCase.of(item, steps))
    return list(found.values())


def _setup(assignment: "UnitTests", survivor: Survivor) -> Mapping[str, str]:
    """The course's files that the work itself needs, such as a header."""
    suite = assignment.suite
    used = {name for text in survivor.job.sources.values() for name in suite.syntax.names_used(text)}
    return {
        name: text
        for name, text in suite.files.items()
        if {name, name.rpartition(".")[0]} & used and not suite.framework.is_used_by(text)
    }


def _answerable(assignment: "UnitTests", survivor: Survivor, calls: list[CallCase]) -> Functions:
    """Homework of functions whose cases are those of the calls that the model answers."""
    setup = _setup(assignment, survivor)
    rules = FunctionRules(
        model=survivor.model,
        files=tuple(survivor.job.sources),
        setup=cached_files("test-setup", setup) if setup else None,
        raises=tuple(dict.fromkeys(_RAISED.findall("\n".join(survivor.job.sources.values())))),
        checks={},
    )

    def of(decks: list[CallCase]) -> Functions:
        checks = {
            item: CallCheck(calls=own, memory=check.memory)
            for item, check in assignment.rules.checks.items()
            if (own := tuple(deck.call for deck in decks if deck.item == item))
        }
        return _like(assignment, Functions(replace(rules, checks=checks)))

    model = ModelFunctions(of(calls), survivor.job)

    def answerable() -> list[int]:
        kept = []
        with model.runner() as runner:
            for index, run in runner.run([PlannedCase(deck, deck.call) for deck in calls]).items():
                with suppress(UsageError):
                    model.answer(calls[index], run)
                    kept.append(index)
        return sorted(kept)

    return of([calls[index] for index in model.remembered([calls, setup], answerable, list[int])])


def _like(assignment: "UnitTests", other: HomeworkT) -> HomeworkT:
    other.build, other.limits = assignment.build, assignment.limits
    return other


def _rebuilt(survivor: Survivor, other: Homework[Any, Any], folders: ExitStack) -> Survivor:
    """The mutant and the model, built with another assignment's driver."""

    def job_of(sources: Mapping[str, str]) -> Job[Any]:
        language = survivor.job.language
        driver = other.driver(language.name)

        @cache
        def debug_build() -> Program | None:
            return language.build_for_debugging(sources, driver, folders.enter_context(scratch_folder()))

        build = language.build(sources, driver, folders.enter_context(scratch_folder()))
        if build.program is None:
            raise UsageError(build.log.first_error())
        return dataclasses.replace(
            survivor.job, sources=sources, program=build.program, debug_build=debug_build, decks=()
        )

    unchanged = cache(lambda: job_of(survivor.model_sources))
    return dataclasses.replace(survivor, job=job_of(survivor.job.sources), unchanged=unchanged)
