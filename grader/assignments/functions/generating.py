"""Draws cases from a template or from a course's generator. Both draw by choices, which shrinking lowers."""

import ast
import random
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from traceback import extract_tb
from typing import Any

from grader.assignments.functions.cases import CallCase, steps_of
from grader.assignments.homework.templates import MOST_DRAWS, Repeat, TemplateDraw
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.model.messages import Message, msg

Choices = random.Random | Sequence[int]
Recipe = Callable[[Choices], tuple[str, Sequence[int], Sequence[Repeat]]]  # gives a case's text


@dataclass(frozen=True)
class PlannedCase:
    """A case, and if it was generated, how."""

    deck: CallCase
    situation: str = field(default="", compare=False)
    recipe: Recipe | None = field(default=None, compare=False)
    choices: Sequence[int] = field(default=(), compare=False)
    repeats: Sequence[Repeat] = field(default=(), compare=False)

    @classmethod
    def drawn(cls, item: str, about: str, situation: str, recipe: Recipe, source: Choices) -> "PlannedCase":
        text, choices, repeats = recipe(source)
        return cls(CallCase.of(item, steps_of(text), about), situation, recipe, choices, repeats)

    @property
    def size(self) -> tuple[int, int]:
        return sum(len(step.source) for step in self.deck.steps), sum(map(abs, self.choices))


class _CallDraw(TemplateDraw):
    """Lists have commas, and may be nested or sorted."""

    separator = ", "

    def text(self, template: str) -> str:
        """An empty list takes a comma beside it along, as in `[{0..3 x 1..9}, 10]`."""
        return re.sub(r"\0 *, *|, *\0|\0", "", super().text(template))

    def _piece(self, piece: re.Match[str]) -> str:
        return super()._piece(piece) or ("\0" if re.search(" x ", piece[0]) else "")

    def _field(self, field: str) -> str:
        if found := re.fullmatch(r"sorted +(.+)", field):
            entries = self._field(found[1])
            try:
                return ", ".join(map(repr, sorted(ast.literal_eval(f"[{entries}]"))))
            except (SyntaxError, TypeError, ValueError):
                raise ValueError(msg("`sorted` needs a list of numbers, or of words in quotes")) from None
        if found := re.fullmatch(r"""(['"])([^|'"]+ letters)\1""", field):
            return f"'{self._field(found[2])}'"
        if found := re.fullmatch(r"\[([^][|]*\.\..*|[^][|]+ x .+)\]", field):
            return f"[{self._field(found[1].strip())}]"
        return super()._field(field)


def from_template(template: str) -> Recipe:
    def draw(source: Choices) -> tuple[str, Sequence[int], Sequence[Repeat]]:
        drawing = _CallDraw(source)
        return drawing.text(template), drawing.choices, drawing.repeats

    return draw


class _Recorded(random.Random):
    """What a generator draws from. All the methods of `random.Random` come down to these."""

    FRACTIONS = 1 << 20

    def __init__(self, source: Choices) -> None:
        super().__init__(0)
        self.drawing = TemplateDraw(source)
        # Choices that have run out are all 0, so a loop that waits for another value would go on and on.
        self.most_draws = MOST_DRAWS if isinstance(source, random.Random) else len(source) + 100
        self.sites: list[object] = []  # for each choice, the place in the generator that asked for it

    def randint(self, a: int, b: int) -> int:
        if a > b:
            raise ValueError(f"the range from {a} to {b} is empty")
        if len(self.sites) >= self.most_draws:
            raise OverflowError(f"it draws more than {self.most_draws:,} times")
        frame = sys._getframe(1)
        while frame.f_back and frame.f_code.co_filename in (__file__, random.__file__):
            frame = frame.f_back
        self.sites.append((frame.f_code, frame.f_lasti))
        return self.drawing.choose(a, b)

    def _randbelow(self, bound: int) -> int:
        return self.randint(0, bound - 1)

    def getrandbits(self, k: int, /) -> int:
        return self._randbelow(1 << k)

    def random(self) -> float:
        return self._randbelow(self.FRACTIONS) / self.FRACTIONS

    def repeats(self) -> list[Repeat]:
        """A place that is reached several times makes a list, whose length is some earlier choice."""
        choices, reached, found = self.drawing.choices, defaultdict(list), []
        for at, site in enumerate(self.sites):
            reached[site].append(at)
        taken: set[object] = set()  # the other places in an entry of a list that is found
        for site, starts in reached.items():
            if len(starts) < 2 or site in taken:
                continue
            inner, end = set(self.sites[starts[0] : starts[-1] + 1]), starts[-1] + 1
            while end < len(choices) and self.sites[end] in inner:
                end += 1
            if counts := [at for at in range(starts[0]) if choices[at] == len(starts)]:
                found.append(Repeat(counts[-1], [*starts, end]))
                taken.update(each for each in inner if len(reached[each]) == len(starts))
        return found


def from_generator(file: Path, name: str) -> Recipe:
    def draw(source: Choices) -> tuple[str, Sequence[int], Sequence[Repeat]]:
        chance, generator = _Recorded(source), generators_in(file)[name]
        try:
            made = generator(chance)
            lines = made if isinstance(made, str) else "\n".join(made) if isinstance(made, Iterable) else None
        except (Exception, SystemExit) as error:
            raise ValueError(_blamed(file, error)) from error
        if lines is None:
            raise ValueError(
                msg("the generator `{name}` must return the text of a call, or a list of them", name=name)
            )
        return lines, chance.drawing.choices, chance.repeats()

    return draw


def generators_in(file: Path) -> Mapping[str, Callable[[random.Random], Any]]:
    """The file is the course's own, so it runs in the grader, as an assignment in Python does."""
    return _loaded(file, _text_of(file))


def words_quoted_in(file: Path) -> set[str]:
    """Among them are the names that its calls use."""
    texts = (getattr(node, "value", None) for node in ast.walk(ast.parse(_text_of(file))))
    return {word for text in texts if isinstance(text, str) for word in re.findall(r"\w+", text)}


def _text_of(file: Path) -> str:
    return decode(read_users_file(file, limits.SOURCE_BYTES)).text


@lru_cache(maxsize=8)
def _loaded(file: Path, text: str) -> Mapping[str, Callable[[random.Random], Any]]:
    sys.modules["deckgrader_generators"] = module = type(sys)("deckgrader_generators")
    try:
        exec(compile(text, str(file), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise ValueError(_blamed(file, error)) from error
    own = vars(module).items()
    return {name: each for name, each in own if getattr(each, "__module__", "") == module.__name__}


def _blamed(file: Path, error: BaseException) -> Message:
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == str(file)]
    return msg(
        "the generator fails at {file}:{line}: {error}",
        file=file.name,
        line=(lines[-1] if lines else getattr(error, "lineno", None)) or 1,
        error=f"{type(error).__name__}: {getattr(error, 'msg', error)}",
    )
