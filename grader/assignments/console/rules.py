"""What a rubric says of a console assignment: its checks, their cases, and how outputs are compared."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.assignments.console.rand import raw_values
from grader.assignments.homework.rules import Memory
from grader.assignments.homework.templates import TemplateDraw
from grader.judging.assignment import Deck
from grader.model.messages import msg

LONGEST_TYPED_LINE = 1000  # bytes; a terminal drops the end of a longer one
Output = str | tuple[str, ...]  # of a dialogue: what shows before the first line typed, and after each
_Tolerance = Annotated[float, Meta(ge=0)]


class Matching(Struct, frozen=True, kw_only=True, omit_defaults=True):
    compare: Literal["exact", "tokens", "numbers", "pattern"] | None = None
    pattern: str | None = None
    tolerance: _Tolerance | None = None
    relative_tolerance: _Tolerance | None = None
    ignore_case: bool | None = None

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern or "")
        except re.error as error:
            raise ValueError(
                msg("`pattern` is not a regular expression: {error}", error=str(error))
            ) from None
        if self.pattern is not None and self.compare not in (None, "pattern"):
            raise ValueError(
                msg(
                    "`pattern` has no effect with compare: {compare}; remove one of them",
                    compare=self.compare,
                )
            )
        if self.compare == "exact" and self.is_tolerant:
            raise ValueError(msg("an `exact` comparison has no tolerance; compare by tokens or numbers"))

    @property
    def mode(self) -> str:
        return self.compare or ("pattern" if self.pattern else "tokens")

    @property
    def is_tolerant(self) -> bool:
        return self.tolerance is not None or self.relative_tolerance is not None

    def over(self, usual: "Matching") -> "Matching":
        """What is not stated here is as usual."""
        stated = {
            name: getattr(usual if getattr(self, name) is None else self, name)
            for name in Matching.__struct_fields__
        }
        stated["compare"] = mode = self.mode if self.compare or self.pattern else usual.mode
        if mode != "pattern":
            stated["pattern"] = None
        if mode == "exact" and self.compare:
            stated["tolerance"] = stated["relative_tolerance"] = None
        return Matching(**stated)


class CaseSpec(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One run of a program or, with `generate`, the template of several."""

    about: str = ""
    input: str = ""
    dialogue: tuple[str, ...] | None = None
    arguments: tuple[str, ...] = ()
    rand: str = ""
    output: Output | None = None
    generate: Annotated[int, Meta(ge=0, le=1000)] = 0

    def __post_init__(self) -> None:
        if self.input and self.dialogue is not None:
            raise ValueError(msg("a case has an `input` or a `dialogue`, not both"))
        if self.generate:
            if self.output is not None:
                raise ValueError(msg("a generated case can't state its `output`; the model gives it"))
            self.drawn(TemplateDraw(random.Random(0)))
            return
        raw_values(self.rand)
        if any("\0" in argument for argument in self.arguments):
            raise ValueError("`arguments` can't hold a NUL character")
        for line in self.dialogue or ():
            if len(line.encode()) > LONGEST_TYPED_LINE or re.search("[\0-\x08\n-\x1f\x7f]", line):
                raise ValueError(
                    msg(
                        "each entry of a `dialogue` is one line of text, of at most {limit} bytes",
                        limit=LONGEST_TYPED_LINE,
                    )
                )
        if self.output is not None and isinstance(self.output, str) != (self.dialogue is None):
            raise ValueError(msg("`output` is text for an input, and a list for a dialogue"))
        if isinstance(self.output, tuple) and len(self.output) != len(self.dialogue or ()) + 1:
            raise ValueError(
                msg("`output` lists what shows before the first line is typed, and after each line")
            )

    def drawn(self, drawing: TemplateDraw) -> "CaseSpec":
        """One of the cases that this template stands for."""
        rand, arguments = drawing.text(self.rand), tuple(map(drawing.text, self.arguments))
        text = drawing.text(self.input)
        typed = self.dialogue and tuple(drawing.lines(self.dialogue))
        return CaseSpec(about=self.about, input=text, dialogue=typed, arguments=arguments, rand=rand)


class ItemCases(Matching, frozen=True, kw_only=True):
    """The cases of one rubric item. A bare text is a case's input."""

    about: str = ""
    memory: Memory = False
    cases: Annotated[tuple[CaseSpec | str, ...], Meta(min_length=1)]


class ConsoleCase(Deck, frozen=True, kw_only=True):
    """One case as a deck: a file of its own, or the line that replays a finding."""

    item: str = ""
    input: str = ""
    dialogue: tuple[str, ...] | None = None
    arguments: tuple[str, ...] = ()
    rand: str = ""
    output: Output | None = None

    def __post_init__(self) -> None:
        self.case()

    @classmethod
    def of(cls, item: str, case: CaseSpec) -> "ConsoleCase":
        return cls(format=1, item=item, **{name: getattr(case, name) for name in _SHARED})

    def case(self) -> CaseSpec:
        return CaseSpec(**{name: getattr(self, name) for name in _SHARED})


_SHARED = [name for name in CaseSpec.__struct_fields__ if name in ConsoleCase.__struct_fields__]


@dataclass(frozen=True)
class PlannedCase:
    """A case, and if it was generated, how."""

    deck: ConsoleCase
    template: CaseSpec | None = field(default=None, compare=False)
    choices: Sequence[int] = field(default=(), compare=False)

    @classmethod
    def drawn(cls, item: str, template: CaseSpec, source: random.Random | Iterable[int]) -> "PlannedCase":
        drawing = TemplateDraw(source)
        return cls(ConsoleCase.of(item, template.drawn(drawing)), template, drawing.choices)

    @property
    def size(self) -> tuple[int, int]:
        typed = self.deck.input or "\n".join(self.deck.dialogue or ())
        return len(typed), sum(map(abs, self.choices))


class ConsoleRules(Matching, frozen=True, kw_only=True):
    task: Annotated[str, Meta(description="What the handout asks for, in Markdown.")] = ""
    model: Annotated[Path | None, Meta(description="The program whose output is right.")] = None
    files: Annotated[tuple[str, ...], Meta(description="What students hand in, in each language.")] = ()
    starter: Annotated[Path | None, Meta(description="A file or folder for students to start from.")] = None
    rand: Annotated[str, Meta(description="The random numbers of each case that states none.")] = ""
    checks: Annotated[dict[str, ItemCases], Meta(description="Cases, by item id.")]
    withheld: Annotated[tuple[str, ...], Meta(description="Hidden items. `grade kit` writes this.")] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        raw_values(self.rand)
        for item, check in self.checks.items():
            if check.over(self).mode == "pattern" and not check.over(self).pattern:
                raise ValueError(msg("{item} is compared by `pattern`, so it needs one", item=item))
            if self.model is None and any(case.output is None for case in _spelt_out(check)):
                raise ValueError(
                    msg(
                        "name the `model` program under `rules`, or give each case of {item} an output",
                        item=item,
                    )
                )

    def matching(self, item: str) -> Matching:
        return self.checks.get(item, Matching()).over(self)

    def with_rand(self, deck: ConsoleCase) -> ConsoleCase:
        return replace(deck, rand=deck.rand or self.rand)

    def cases(self, seed: str) -> list[PlannedCase]:
        planned: list[PlannedCase] = []
        for item, check in self.checks.items():
            for number, case in enumerate(_spelt_out(check)):
                chance = random.Random(f"{seed}/{item}/{number}")
                drawn = [PlannedCase.drawn(item, case, chance) for _ in range(case.generate)]
                unique = {each.deck.case(): each for each in drawn}
                planned += unique.values() or [PlannedCase(ConsoleCase.of(item, case))]
        return planned

    def with_cases(self, decks: list[ConsoleCase]) -> "ConsoleRules":
        checks = {
            item: replace(check, cases=tuple(deck.case() for deck in decks if deck.item == item))
            for item, check in self.checks.items()
        }
        return replace(self, checks=checks, model=None, starter=None)


def _spelt_out(check: ItemCases) -> list[CaseSpec]:
    return [CaseSpec(input=case) if isinstance(case, str) else case for case in check.cases]
