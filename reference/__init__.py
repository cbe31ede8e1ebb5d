"""The rules of each game, in pure Python."""
