"""One game: the order in which your functions and the course's are called."""

import contextlib
import io

from course import Player_AI
from poker import Condition, Player, Poker


def set_up():
    return Poker(), Player(), [Player_AI(seat) for seat in (1, 2, 3)]


def play(poker, user, ai, brief):
    revive(user, ai)
    with (
        contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8"))
        if brief
        else contextlib.nullcontext()
    ):
        play_sets(poker, user, ai)
    Player_AI._in_show_result = True
    poker.show_result(user, ai)
    Player_AI._in_show_result = False
    print("Money:", ", ".join(f"Player {seat} {one.money}" for seat, one in enumerate([user, *ai])))


def revive(user, ai):
    """Money, deck, bank and the members that you added to Player or Poker are left alone."""
    user.name = 0
    user.mine, user.table = Condition(), Condition()
    user.my_cards, user.my_table_cards = [], []
    user.table_cards = ""
    for seat, one in enumerate(ai, 1):
        one._revive(seat)


def play_sets(poker, user, ai):
    print("--- First cards ---")
    poker.shuffle_deck()
    poker.first_draw(user)
    poker.first_draw_AI(ai)
    show_tables(poker, user, ai)

    for set_number in (1, 2, 3, 4):
        print(f"--- Set {set_number} ---")
        poker.draw(user, ai)
        show_tables(poker, user, ai)
        if user.name != -1:
            poker.go_or_die(user, ai, set_number)
        poker.go_or_die_AI(user, ai, set_number)
        if sum(one.name != -1 for one in [user, *ai]) == 1:
            break
    print("--- Result ---")


def show_tables(poker, user, ai):
    if user.name != -1:
        poker.verify_cards(user)
    poker.verify_cards_AI(ai)
    if user.name != -1:
        poker.show_table(user)
    poker.show_table_AI(ai)
