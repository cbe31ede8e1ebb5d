"""Plays one game. The order of play is in game.py."""

import argparse

from course import srand
from game import play, set_up

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("seed", nargs="?", type=int)
srand(parser.parse_args().seed)
play(*set_up(), brief=False)
