"""The rules of Seven Poker."""
