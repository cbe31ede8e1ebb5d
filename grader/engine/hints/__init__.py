"""Suspect lines and tested fixes. They are found after grading, from the result, and change no score."""
