"""Seven Poker."""
