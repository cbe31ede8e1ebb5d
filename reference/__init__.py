"""The rules of each game, in pure Python. Cards and the Seven Poker evaluator are exported here."""

from reference.cards import FULL_DECK, Card, parse_cards
from reference.seven_poker.hands import Combination, Condition, evaluate

__all__ = ["FULL_DECK", "Card", "Combination", "Condition", "evaluate", "parse_cards"]
