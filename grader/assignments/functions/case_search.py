"""New calls, in the search for one that catches a mutant."""

import ast
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

from grader.assignments.functions.cases import CallCase, Step, steps_of
from grader.assignments.functions.generating import PlannedCase
from grader.assignments.homework.case_search import CaseSearch
from grader.assignments.homework.variations import Variation, fewer
from grader.formats.yaml_files import on_one_line
from grader.judging.case_search import Catch, Survivor
from grader.judging.checks import Check
from grader.languages.registry import LANGUAGES
from grader.model.messages import msg

if TYPE_CHECKING:
    from grader.assignments.functions.assignment import Functions

LONGEST_VARIED = 2000  # characters


class CallSearch(CaseSearch[PlannedCase]):
    batch, budget = 50, 150

    def __init__(self, assignment: "Functions", survivor: Survivor, states_answers: bool) -> None:
        super().__init__(assignment, survivor, states_answers)
        self.stated = [case for case in self.stated if case.size[0] <= LONGEST_VARIED]
        # A course writes a generator because not every input is allowed.
        self.may_be_bold = assignment.rules.generators is None
        self._passes_lengths = any(LANGUAGES[name].binds_calls for name in assignment.files())

    def is_drawn(self, case: PlannedCase) -> bool:
        return case.recipe is not None

    def redrawn(self, case: PlannedCase, chance: random.Random) -> PlannedCase:
        assert case.recipe
        return PlannedCase.drawn(case.deck.item, case.deck.about, case.situation, case.recipe, chance)

    def varied(self, case: PlannedCase, variation: Variation) -> PlannedCase:
        sources, chance = _sources(case), variation.chance
        literals = self._literals(sources)
        if len(sources) > 2 and (not literals or chance.random() < 0.4):
            # The first step makes the object. Any call may follow another, or end the case.
            calls = [step.source for step in case.deck.steps[1:] if step.is_expression] or sources[1:]
            rest = variation.entries(sources[1:], lambda _: chance.choice(calls))
            return _open(case, [sources[0], *rest, *([chance.choice(calls)] * chance.randrange(2))])
        if not literals:
            return _open(case, sources)
        chosen, others = chance.choice(literals), [part for each in literals for part in _scalars(each.value)]
        return _open(case, chosen.replaced(sources, _changed(chosen.value, variation, others)))

    def shorter(self, case: PlannedCase) -> Iterator[PlannedCase]:
        sources = _sources(case)
        options = [[sources[0], *rest] for rest in fewer(sources[1:])]
        for each in self._literals(sources):
            if isinstance(each.value, list | tuple | str):
                kind = "".join if isinstance(each.value, str) else type(each.value)
                options += [each.replaced(sources, kind(entries)) for entries in fewer(each.value)]
        for option in options:
            with suppress(ValueError):  # no call is left
                yield _open(case, option)

    def written(self, check: Check) -> Catch:
        deck: CallCase = check.case.deck
        text = "; ".join(str(step) if self.states_answers else step.source for step in deck.steps)
        return Catch(
            self.examiner.explain(check).summary,
            msg("Add this to the `calls` of {item}:", item=deck.item),
            f"- {on_one_line(text)}",
            is_guess=not self.is_drawn(check.case),
        )

    def _literals(self, sources: list[str]) -> list["_Literal"]:
        """The values that are written out as arguments, or given to variables."""
        nodes = list(ast.walk(ast.parse("\n".join(sources))))
        settings = [node for node in nodes if isinstance(node, ast.Assign)]
        variables = {ast.unparse(node.targets[0]): node.value for node in settings}
        calls = [
            [
                variables.get(getattr(each, "id", ""), each)
                for each in (*node.args, *(k.value for k in node.keywords))
            ]
            for node in nodes
            if isinstance(node, ast.Call)
        ]
        values = {}
        for node in chain((node.value for node in settings), *calls):
            with suppress(ValueError, TypeError):
                values[node] = ast.literal_eval(node)
        lengths = {
            length: entries
            for given in (calls if self._passes_lengths else ())
            for entries, length in pairwise(given)
            if isinstance(values.get(entries), list) and values.get(length) == len(values[entries])
        }
        return [
            _Literal(
                value, nodes.index(node), [nodes.index(each) for each in lengths if lengths[each] is node]
            )
            for node, value in values.items()
            if node not in lengths
        ]


@dataclass(frozen=True)
class _Literal:
    value: Any
    place: int  # among the nodes of its case
    length_places: list[int]  # of the arguments that give its length, as in C

    def replaced(self, sources: list[str], value: Any) -> list[str]:
        nodes = list(ast.walk(tree := ast.parse("\n".join(sources))))
        new = {nodes[self.place]: value, **{nodes[place]: len(value) for place in self.length_places}}

        class Replacing(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                return (
                    ast.parse(repr(new[node]), mode="eval").body if node in new else self.generic_visit(node)
                )

        Replacing().visit(tree)
        return list(map(ast.unparse, tree.body))


def _sources(case: PlannedCase) -> list[str]:
    return [step.source for step in case.deck.steps]


def _open(case: PlannedCase, sources: list[str]) -> PlannedCase:
    steps = steps_of("\n".join(sources))
    return PlannedCase(CallCase.of(case.deck.item, (Step(step.source) for step in steps)), case.situation)


def _scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple | dict):
        yield from (
            part for each in (value.items() if isinstance(value, dict) else value) for part in _scalars(each)
        )
    else:
        yield value


def _changed(value: Any, variation: Variation, others: list[Any], keeps_length: bool = False) -> Any:
    """Of the same type. A set stays as it is, since the order of its entries is not repeatable."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        is_usual = abs(value) < 1e18
        return (
            variation.number(value, [each for each in others if type(each) is type(value)])
            if is_usual
            else value
        )
    if isinstance(value, str):
        return variation.word(value, [each for each in others if isinstance(each, str)])
    if isinstance(value, dict):
        return dict(_changed(list(value.items()), variation, others))
    if not (isinstance(value, list | tuple) and value):
        return value
    # The rows of a table keep their length, and so does a record of different types.
    is_table = (
        len({len(each) if isinstance(each, list | tuple) else -at for at, each in enumerate(value, 1)}) == 1
    )
    is_record = len({float if type(each) is int else type(each) for each in value}) > 1
    entries = list(value)
    if keeps_length or is_record or variation.chance.random() < 0.5:
        at = variation.chance.randrange(len(entries))
        entries[at] = _changed(entries[at], variation, others, is_table)
    else:
        entries = variation.entries(entries, lambda each: _changed(each, variation, others, is_table))
    return type(value)(entries if keeps_length else variation.in_order(value, entries))
