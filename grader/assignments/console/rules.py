"""What a rubric says of a console assignment: its checks, and how outputs are compared."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from grader.assignments.console.cases import CaseSpec, ConsoleCase, PlannedCase
from grader.assignments.console.rand import raw_values
from grader.assignments.homework.rules import FileNames, Memory, ModelPath, Starter, Task, Withheld
from grader.model.messages import msg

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


class ItemCases(Matching, frozen=True, kw_only=True):
    """The cases of one rubric item. A bare text is a case's input."""

    about: str = ""
    cases: tuple[CaseSpec | str, ...] = ()
    folder: Annotated[Path | None, Meta(description="A case for each NAME.in, with its NAME.out.")] = None
    match: Annotated[str, Meta(description="Which of those names, such as `easy*`.")] = "*"
    also_compare: Annotated[
        tuple[Literal["exit_code", "stderr"], ...], Meta(description="With the model's, in every case.")
    ] = ()
    memory: Memory = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.cases or self.folder):
            raise ValueError(msg("a check needs `cases`, or a `folder` of .in and .out files"))
        if "stderr" in self.also_compare and any(case.dialogue is not None for case in self.stated()):
            raise ValueError(
                msg("a case can't have both `{one}` and `{other}`", one="dialogue", other="stderr")
            )

    def stated(self) -> list[CaseSpec]:
        return [CaseSpec(input=case) if isinstance(case, str) else case for case in self.cases]

    def in_folder(self) -> Iterator[CaseSpec]:
        """An .in file without its .out gets the model's output."""
        files = self.folder.rglob(f"{self.match.removesuffix('.in')}.in") if self.folder else ()
        for file in sorted(files, key=_by_number):
            if file.is_file() and not file.name.startswith("."):
                output = file.with_suffix(".out")
                yield CaseSpec(
                    about=file.name, input_file=file, output_file=output if output.exists() else None
                )


def _by_number(file: Path) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(9), str(file))


class ConsoleRules(Matching, frozen=True, kw_only=True):
    task: Task = ""
    model: ModelPath = None
    files: FileNames = ()
    starter: Starter = None
    rand: Annotated[str, Meta(description="The random numbers of each case that states none.")] = ""
    checks: Annotated[dict[str, ItemCases], Meta(description="Cases, by item id.")]
    withheld: Withheld = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        raw_values(self.rand)
        for item, check in self.checks.items():
            if check.over(self).mode == "pattern" and not check.over(self).pattern:
                raise ValueError(msg("{item} is compared by `pattern`, so it needs one", item=item))
            unanswered = check.also_compare or any(case.needs_model for case in check.stated())
            if self.model is None and unanswered:
                raise ValueError(
                    msg(
                        "name the `model` program under `rules`, or give each case of {item} an output",
                        item=item,
                    )
                )

    def matching(self, item: str) -> Matching:
        return self.checks.get(item, Matching()).over(self)

    def also_compared(self, item: str) -> tuple[str, ...]:
        return self.checks[item].also_compare if item in self.checks else ()

    def checks_memory(self, item: str) -> bool:
        return item in self.checks and self.checks[item].memory

    def with_rand(self, deck: ConsoleCase) -> ConsoleCase:
        return replace(deck, rand=deck.rand or self.rand)

    def cases(self, seed: str) -> list[PlannedCase]:
        planned: list[PlannedCase] = []
        for item, check in self.checks.items():
            for number, case in enumerate((*check.stated(), *check.in_folder())):
                chance, situation = random.Random(f"{seed}/{item}/{number}"), case.situation or f"#{number}"
                drawn = [PlannedCase.drawn(item, situation, case, chance) for _ in range(case.generate)]
                unique = {each.deck.on_one_line(): each for each in drawn}
                planned += unique.values() or [PlannedCase(ConsoleCase.of(item, case), situation)]
        return planned

    def with_cases(self, answered: Sequence[PlannedCase]) -> "ConsoleRules":
        """Rules that grade alike, and need neither the model nor any file."""

        def stated(case: PlannedCase) -> CaseSpec:
            shared = sum(
                (each.deck.item, each.situation) == (case.deck.item, case.situation) for each in answered
            )
            return replace(case.deck.case(), situation=case.situation if shared > 1 else "")

        checks = {
            item: replace(
                check,
                cases=tuple(stated(case) for case in answered if case.deck.item == item),
                folder=None,
                match="*",
                also_compare=(),
            )
            for item, check in self.checks.items()
        }
        return replace(self, checks=checks, model=None, starter=None)
