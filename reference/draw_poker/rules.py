"""The announced rulings, which a rubric's `rules` block sets."""

from dataclasses import dataclass
from typing import Literal

from reference.western_poker import Category

USUAL_ORDER = tuple(category.name.lower() for category in Category)


@dataclass(frozen=True)
class Rules:
    order: tuple[str, ...] = USUAL_ORDER  # weakest first; a hand's place in it is its `usefulValue`
    full_house: bool = True
    wheel: bool = True
    ties: Literal["ranks", "push"] = "ranks"
    dealer: Literal["stands", "draws"] = "stands"

    def __post_init__(self) -> None:
        if sorted(self.order) != sorted(USUAL_ORDER):
            raise ValueError(f"`order` lists each of these once, weakest first: {', '.join(USUAL_ORDER)}")

    def code(self, category: Category) -> int:
        return self.order.index(category.name.lower())

    def category(self, code: int) -> Category:
        return Category[self.order[code].upper()]
