"""What a rubric says of an assignment of functions: its checks, and how values are compared."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.assignments.functions.cases import CallCase, steps_of
from grader.assignments.functions.generating import PlannedCase, from_generator, from_template
from grader.assignments.functions.values import Equality
from grader.assignments.homework.rules import FileNames, Memory, ModelPath, Starter, Task, Withheld
from grader.languages.registry import by_language
from grader.model.messages import msg

USUAL_SECONDS = 2.0
_Tolerance = Annotated[float, Meta(ge=0)]


class CallSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One case or, with `generate`, the recipe of several."""

    call: Annotated[str, Meta(description="A call, or several with `;` or line ends between.")] = ""
    generate: Annotated[int, Meta(ge=0, le=1000)] = 0
    generator: Annotated[str, Meta(description="A function in the `generators` file.")] = ""
    about: str = ""
    situation: Annotated[str, Meta(description="Cases that share one count once for partial credit.")] = ""

    def __post_init__(self) -> None:
        if bool(self.call) == bool(self.generator):
            raise ValueError(msg("a case needs a `call` or a `generator`, and not both"))
        if self.generator and not self.generate:
            raise ValueError(msg("say how many cases the `generator` is to give, as in generate: 20"))


class Terms(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a check may state for itself, or the rules for all."""

    tolerance: _Tolerance | None = None
    relative_tolerance: _Tolerance | None = None
    any_order: Annotated[bool | None, Meta(description="Whether a list may come in any order.")] = None
    raises: Annotated[tuple[str, ...] | None, Meta(description="Exceptions that count as answers.")] = None
    seconds: Annotated[float, Meta(gt=0, le=3600, description="CPU time for each case.")] | None = None


class CallCheck(Terms, frozen=True, kw_only=True):
    """The cases of one rubric item. A bare text is a case's `call`."""

    about: str = ""
    calls: tuple[CallSpec | str, ...]
    memory: Memory = False

    def __post_init__(self) -> None:
        if not (self.calls and all(self.calls)):
            raise ValueError(msg("a check needs `calls`, such as [\"f(1, 'a')\"]"))

    def stated(self) -> list[CallSpec]:
        return [CallSpec(call=each) if isinstance(each, str) else each for each in self.calls]


class FunctionRules(Terms, frozen=True, kw_only=True):
    task: Task = ""
    model: ModelPath = None
    files: FileNames = ()
    starter: Starter = None
    setup: Annotated[Path | None, Meta(description="The course's code that calls and students may use.")] = (
        None
    )
    generators: Annotated[Path | None, Meta(description="A Python file of functions that make calls.")] = None
    checks: Annotated[dict[str, CallCheck], Meta(description="Calls, by item id.")]
    withheld: Withheld = ()

    def terms(self, item: str) -> Terms:
        own = self.checks.get(item, self)
        stated = {name: getattr(own, name) for name in Terms.__struct_fields__}
        return Terms(**{name: getattr(self, name) if each is None else each for name, each in stated.items()})

    def equality(self, item: str) -> Equality:
        terms, is_python = self.terms(item), list(by_language(self.files)) == ["python"]
        return Equality(terms.tolerance, terms.relative_tolerance, bool(terms.any_order), is_python)

    def checks_memory(self, item: str) -> bool:
        return item in self.checks and self.checks[item].memory

    def cases(self, seed: str) -> list[PlannedCase]:
        return [
            case
            for item, check in self.checks.items()
            for number, spec in enumerate(check.stated())
            for case in {each.deck.call: each for each in self.drawn(item, number, spec, seed)}.values()
        ]

    def drawn(self, item: str, number: int, spec: CallSpec, seed: str) -> Iterator[PlannedCase]:
        situation, chance = spec.situation or f"#{number}", random.Random(f"{seed}/{item}/{number}")
        if not spec.generate:
            yield PlannedCase(CallCase.of(item, steps_of(spec.call), spec.about), situation)
        file = self.generators if spec.generator else None
        recipe = from_generator(file, spec.generator) if file else from_template(spec.call)
        for _ in range(spec.generate):
            yield PlannedCase.drawn(item, spec.about, situation, recipe, chance)

    def with_cases(self, answered: Sequence[PlannedCase]) -> "FunctionRules":
        """Rules that grade alike, and need neither the model nor the generators."""

        def stated(item: str) -> Iterator[CallSpec | str]:
            own = [case for case in answered if case.deck.item == item]
            situations = [case.situation for case in own]
            for case in own:
                situation = case.situation if situations.count(case.situation) > 1 else ""
                spec = CallSpec(call=case.deck.call, about=case.deck.about, situation=situation)
                yield spec if situation or spec.about else spec.call

        checks = {item: replace(check, calls=tuple(stated(item))) for item, check in self.checks.items()}
        return replace(self, checks=checks, model=None, starter=None, generators=None)
