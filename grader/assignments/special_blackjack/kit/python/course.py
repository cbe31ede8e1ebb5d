"""The functions that your game may call. The course's file: grading uses its own."""

import random
import sys
from pathlib import Path

_SAVED = Path("chips.txt")
_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_deck = []


def shuffle():
    _deck[:] = random.sample(range(52), 52)


def card_name(card):
    return "SHDC"[card // 13] + _RANKS[card % 13]


def draw_card():
    return _deck.pop()


def load():
    return int(_SAVED.read_text()) if _SAVED.exists() else -1


def save(chips):
    _SAVED.write_text(f"{chips}\n")


def show_card(card):
    print(f"You see {card_name(card)}.")


def choose_discard():
    text = input("Discard which card, counting from 0? ").strip()
    return int(text) % len(sys.modules["special_bj"].player) if text.isdigit() else 0
