"""What tree-sitter's grammar of JavaScript calls things."""

from dataclasses import replace

from grader.languages import c_syntax
from grader.languages.grammar import both_ways, names

GRAMMAR = replace(
    c_syntax.GRAMMAR,
    module="tree_sitter_javascript",
    functions=names("function_declaration function_expression arrow_function method_definition"),
    blocks=names("statement_block switch_case switch_default root"),
    loops=c_syntax.GRAMMAR.loops | names("for_in_statement"),
    declarations=names("lexical_declaration variable_declaration"),
    assignments=names("assignment_expression augmented_assignment_expression"),
    lists=names("arguments array"),
    members=names("member_expression"),
    numbers=names("number"),
    strings=names("string template_string"),
    ignored=names("import_statement"),
    confusions={**c_syntax.GRAMMAR.confusions, **both_ways("=== !==")},
)
