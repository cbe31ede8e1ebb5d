"""Known misconceptions, by the part of the game that they concern."""
