"""C: built by the system's gcc, with the course's standard and flags."""

from grader.languages.c.language import C

LANGUAGE = C
