"""Plays your game in the terminal. You need not change or hand in this file."""

from contextlib import suppress

from poker3 import Poker3

RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")


def names(player):
    return " ".join("SHDC"[card // 13] + RANKS[card % 13] for card in player.value)


game = Poker3()
with suppress(EOFError):
    while True:
        game.deal()
        dollars = input(f"You hold {names(game.user)} and ${game.money}. Bet how many dollars? ").strip()
        for _ in range(int(dollars) if dollars.isdecimal() else 0):
            game.betOne()
        places = input("Exchange which cards, from 0 to 4? ")
        game.chosen = [str(place) in places for place in range(5)]
        game.change()
        game.user.check()
        game.dealer.check()
        winner = game.judge()
        game.pay(winner)
        print("user  ", names(game.user), "usefulValue", game.user.usefulValue)
        print("dealer", names(game.dealer), "usefulValue", game.dealer.usefulValue)
        print(f"judge() = {winner}\n")
