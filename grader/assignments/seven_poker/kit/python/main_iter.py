"""Plays a series, printing only the results."""

import argparse

from course import srand
from game import play, set_up

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("games", nargs="?", type=int, default=3)
parser.add_argument("seed", nargs="?", type=int)
arguments = parser.parse_args()
srand(arguments.seed)

poker, user, ai = set_up()
for game in range(1, arguments.games + 1):
    print(f"=== Game {game} ===")
    play(poker, user, ai, brief=True)
money = [one.money for one in [user, *ai]]
print(f"Richest: Player {money.index(max(money))}")
