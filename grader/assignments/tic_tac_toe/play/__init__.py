"""Playing a program on a terminal, and recording what it showed. Nothing is judged here."""
