"""What tree-sitter's grammar of C calls things, and what beginners confuse in it."""

from dataclasses import replace

from grader.languages import c_syntax

GRAMMAR = replace(
    c_syntax.GRAMMAR,
    wrappers=("(double){}",),
    confusions={
        **c_syntax.GRAMMAR.confusions,
        "int": ("long", "float"),
        "float": ("double", "int"),
        "double": ("float",),
        "char": ("int",),
        "static": ("",),
        "unsigned": ("",),
    },
)
