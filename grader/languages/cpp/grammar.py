"""What tree-sitter's grammar of C++ calls things, and what beginners confuse in it."""

from dataclasses import replace

from grader.languages import c_syntax
from grader.languages.grammar import both_ways, names

GRAMMAR = replace(
    c_syntax.GRAMMAR,
    module="tree_sitter_cpp",
    loops=c_syntax.GRAMMAR.loops | names("for_range_loop"),
    resets=("{} = 0", "{}.clear()"),
    wrappers=("(double){}",),
    confusions={
        **c_syntax.GRAMMAR.confusions,
        **both_ways("and or, front back, min_element max_element, begin end, first second"),
        "int": ("long", "double"),
        "float": ("double",),
        "static": ("",),
        "unsigned": ("",),
    },
)
