"""The games that a program is put through."""
