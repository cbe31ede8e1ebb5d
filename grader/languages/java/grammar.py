"""What tree-sitter's grammar of Java calls things."""

from dataclasses import replace

from grader.languages import c_syntax
from grader.languages.grammar import names

GRAMMAR = replace(
    c_syntax.GRAMMAR,
    module="tree_sitter_java",
    functions=names("method_declaration constructor_declaration"),
    blocks=names("block constructor_body switch_block_statement_group"),
    loops=c_syntax.GRAMMAR.loops | names("enhanced_for_statement"),
    declarations=names("local_variable_declaration"),
    calls=names("method_invocation"),
    lists=names("argument_list array_initializer"),
    subscripts=names("array_access"),
    members=names("field_access"),
    numbers=names("decimal_integer_literal decimal_floating_point_literal"),
    strings=names("string_literal character_literal"),
    ignored=names("import_declaration package_declaration annotation"),
)
