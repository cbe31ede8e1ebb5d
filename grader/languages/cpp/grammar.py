"""What tree-sitter's grammar of C++ calls things, and what beginners confuse in it."""

from dataclasses import replace

from grader.languages import c_syntax
from grader.languages.grammar import Rewrite, both_ways, names

GRAMMAR = replace(
    c_syntax.GRAMMAR,
    module="tree_sitter_cpp",
    loops=c_syntax.GRAMMAR.loops | names("for_range_loop"),
    confusions={
        **c_syntax.GRAMMAR.confusions,
        **both_ways("and or, front back, min_element max_element, first second"),
    },
    filling=r"([\w.]+)\.(?:push_back|emplace_back|insert|append)\(",
    emptying="{}.clear()",
    releasing="delete {}",
    new_line="std::cout << std::endl",
    rewrites=(
        *c_syntax.GRAMMAR.rewrites,
        # A copy is changed in place of the original.
        Rewrite("declaration", r"^(?!const|static)([\w:<>]+) (\w+ = [^;]*[\].?][^;()]*;)", r"\1 &\2", 4),
        Rewrite("parameter_declaration", r"^(?!const)([\w:<>]+) (\w+)$", r"\1 &\2", 4),
        Rewrite("for_range_loop", r"^(for\s*\([\w:<>]+) (\w+ ?:)", r"\1 &\2", 2),
        Rewrite("subscript_expression", r"^(.+)\[0\]$", r"\1.back()", 5),
        Rewrite("call_expression", r"^(.+)\.back\(\)$", r"\1[0]", 6),
        # The last element is read, and left there.
        *(
            Rewrite(statement, r"^.*?([\w.]+)\.back\(\).*;$", r"\g<0> \1.pop_back();", 4)
            for statement in ("declaration", "expression_statement")
        ),
        Rewrite("call_expression", r"^(.+)\.erase\(\1\.begin\(\)\)$", r"\1.pop_back()", 3),
        Rewrite("call_expression", r"^(.+)\.insert\(\1\.begin\(\), *", r"\1.push_back(", 3),
        Rewrite("call_expression", r"^((?:std::)?sort\(.+\.)begin(\(\), *.+\.)end", r"\1rbegin\2rend", 3),
    ),
)
