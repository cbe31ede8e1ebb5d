"""The judging module of a blackjack and poker game."""
