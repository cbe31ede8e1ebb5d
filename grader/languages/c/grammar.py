"""What tree-sitter's grammar of C calls things, and what beginners confuse in it."""

from dataclasses import replace

from grader.languages import c_syntax

GRAMMAR = replace(c_syntax.GRAMMAR, releasing="free({})", new_line=r'printf("\n")')
