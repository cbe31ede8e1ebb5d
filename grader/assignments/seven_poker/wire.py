"""The script that a driver reads and the trace that it writes. `wire.h` says the same in C++.

The Python driver is given a copy of this file, so it imports nothing but `struct`.
A card is one byte: its rank times 8 plus its suit, or 255 if that doesn't fit.
A Condition is four signed bytes: name, num, shape and pair.
"""

from struct import Struct

# Steps. COURSE and START record the state that the course's own code left.
COURSE, SHUFFLE_DECK, FIRST_DRAW, VERIFY_CARDS, SHOW_TABLE, DRAW, GO_OR_DIE, SHOW_RESULT, START = range(9)
FUNCTIONS = {
    SHUFFLE_DECK: "shuffle_deck",
    FIRST_DRAW: "first_draw",
    VERIFY_CARDS: "verify_cards",
    SHOW_TABLE: "show_table",
    DRAW: "draw",
    GO_OR_DIE: "go_or_die",
    SHOW_RESULT: "show_result",
}
# How a call ended. A function is SKIPPED once it has proved hopeless.
RETURNED, SKIPPED, CRASHED, THREW, EXITED, HUNG, OUT_OF_MEMORY = range(7)
# Help that the driver gave earlier in this game.
REPAIRED, REVIVED, AFTER_FAULT = 1, 2, 4
# What else it saw during a call.
CHANGED_AI, DREW_OFF_SEAT, READ_INPUT, SEEDED_RAND, FLOODED, CHANGED_CARDS, CHANGED_DECK = (
    1 << bit for bit in range(7)
)
# The course's functions that a call used. LOOK_UP stands for all of the course's private parts.
FIRST_DRAW_AI, VERIFY_CARDS_AI, SHOW_TABLE_AI, DRAW_AI, GO_OR_DIE_AI, SHOW_RESULT_AI, GET_MINE, LOOK_UP = (
    1 << bit for bit in range(8)
)
# What to do about a user who wants to die. LAY_OUT never asks, and turns up all cards in the last set.
LET_DIE, REVIVE, NEVER_ASK, LAY_OUT = range(4)

DEAD = -1
NO_CARD = 255
MOST_VALUES = 128
RAND_ROUNDS = 22  # of those values in a shuffle, so that a thousand calls may come before the first card

# face_up_cards, last_card_face_down, guided, replaced steps, hung steps, debugging, the four stakes, games
SETUP = Struct("<6B4iI")
# starts_series, keeping, scripted_deaths, dies, hands, deck, the values for rand
SCRIPT = Struct(f"<3B4s28s52s{MOST_VALUES + 1}p")
# The fields of `trace.Step`.
RECORD = Struct("<7B10p3H57p13p13pbB5i4s4s12s8p8p8p")
# magic, first game, records, bytes of text; then the records, then the text
BLOCK_HEAD = Struct("<8s3I")
# One HEAD block lists the changed constants, or FAIL says why the program can't start.
HEAD, FAIL, PLAY = b"\0DG-HEAD", b"\0DG-FAIL", b"\0DG-PLAY"
