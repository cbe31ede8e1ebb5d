"""Blackjack for chips, with seven special cards."""
