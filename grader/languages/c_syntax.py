"""The syntax that C and its descendants share: enough to tell code from comments and strings."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.languages.grammar import OPERATORS, Grammar, Rewrite, names
from grader.languages.syntax import QUOTED, Lexer

_KEYWORDS = (
    "if else for while do switch case default break continue return new delete this class struct enum void "
    "bool boolean char double float true false null function of in try catch finally throw sizeof assert "
    "and or not"
)
LEXER = Lexer(
    skipped=r"//[^\n]*|/\*.*?(?:\*/|\Z)|^[ \t]*(?:#[ \t]*(?:include|pragma)|import |package |using )[^\n]*",
    strings=rf"{QUOTED}|`[^`]*`?",
    keywords=frozenset(_KEYWORDS.split()),
    dropped=frozenset(("{", "}", ";", "std", "::", "const", "static", "inline", "final", "let", "var")),
    synonyms={
        **dict.fromkeys(("int", "long", "short", "unsigned", "size_t", "auto"), "int"),
        "===": "==",
        "!==": "!=",
        "->": ".",
    },
)

_FOR = r"^(for\s*\([^;=]*?(\w+)\s*=\s*)([^;,]+);\s*\2\s*{0}\s*([^;&|=]+);\s*(?:\2{1}|{1}\2)\s*\)"
# What the grammars of the family have in common. Each language replaces what it calls otherwise.
GRAMMAR = Grammar(
    module="tree_sitter_c",
    functions=names("function_definition"),
    blocks=names("compound_statement case_statement"),
    loops=names("for_statement while_statement do_statement"),
    declarations=names("declaration"),
    operations=names("binary_expression"),
    assignments=names("assignment_expression"),
    negations=names("unary_expression"),
    calls=names("call_expression"),
    lists=names("argument_list initializer_list"),
    subscripts=names("subscript_expression"),
    members=names("field_expression"),
    numbers=names("number_literal preproc_arg"),
    strings=names("string_literal char_literal"),
    ignored=names("preproc_include preproc_call"),
    confusions={
        **OPERATORS,
        "&&": ("||",),
        "||": ("&&",),
        "++": ("--",),
        "--": ("++",),
        "true": ("false",),
        "false": ("true",),
    },
    bindings=dict.fromkeys(("declaration", "parameter_declaration", "for_range_loop"), "declarator"),
    printing=r"(?:std::)?(?:printf|puts|putchar|cout)\b",
    rewrites=(
        # Variables that start with no value, or with the last call's.
        Rewrite(
            "declaration", r"^((?:int|long|float|double|bool)\b[^;(]*?\w\s*\[\w+\])\s*;", r"\1 = {0};", 1
        ),
        Rewrite("declaration", r"^static\s+(?!const)", "", 1),
        Rewrite("declaration", r"^int\b", "double", 6),
        Rewrite("declaration", r"^int\b", "long", 8),
        Rewrite("declaration", r"^float\b", "double", 6),
        Rewrite("declaration", r"^(?:char|unsigned(?: int)?|size_t)\b", "int", 6),
        # A loop for a test, a spare `else`, and a loop in the wrong direction.
        Rewrite("if_statement", r"(?s)^if(?!.*\belse\b)", "while", 5),
        Rewrite("while_statement", r"^while", "if", 8),
        Rewrite("else_clause", r"^else\s+(?=if\b)", "", 3),
        Rewrite("for_statement", _FOR.format("<=", r"\+\+"), r"\1\4; \2 >= \3; \2--)", 3),
        Rewrite("for_statement", _FOR.format("<", r"\+\+"), r"\1\4 - 1; \2 >= \3; \2--)", 4),
        Rewrite("for_statement", _FOR.format(">=", "--"), r"\1\4; \2 <= \3; \2++)", 3),
        Rewrite("binary_expression", r"^([^<>&|]+ ?<=? ?)(\w+)( ?<=? ?[^<>&|]+)$", r"\1\2 && \2\3", 1),
        Rewrite("binary_expression", r"^(\w+) ?([<>]=?) ?(\d)$", r"\1 \2 '\3'", 6),
        Rewrite("binary_expression", r"^(\w+ ?/)", r"(double)\1", 3),
        Rewrite("string_literal", r"%d", "%02d", 6),
        Rewrite("string_literal", r"%\.?\d*f", "%.2f", 6),
        Rewrite("string_literal", r"%(?:\.?\d+f|d)", "%f", 6),
        Rewrite("string_literal", r"%l?f", "%d", 8),
        Rewrite("call_expression", r"^(scanf.*%)f", r"\1lf", 4),
        Rewrite("call_expression", r"^(scanf.*, *)(\w)", r"\1&\2", 2),
    ),
    returned=("0", "{}"),
)

_FUNCTION_NAME = re.compile(r"((?:\b\w+::)*\b(?:operator[^\w\s(]+|\w+))\s*\(")
_NOT_CODE = re.compile(
    r"""//(?:\\\n|[^\n])*
      | /\*.*?(?:\*/|\Z)
      | \bR"(?P<fence>\w{0,16})\(.*?(?:\)(?P=fence)"|\Z)
      | \"\"\"[ ]*\n.*?(?:\"\"\"|\Z)
      | "(?:\\.|[^"\\\n])*"?
      | '(?:\\.|[^'\\\n])*'?""",
    re.DOTALL | re.VERBOSE,
)


def code_only(text: str) -> str:
    """The same text at the same offsets, with comments and the insides of literals blanked."""

    def blank(match: re.Match[str]) -> str:
        spaces = "\n".join(" " * len(line) for line in match[0].split("\n"))
        quoted = match[0][0] in "\"'" and len(spaces) > 1
        return match[0][0] + spaces[1:-1] + match[0][-1] if quoted else spaces

    return _NOT_CODE.sub(blank, text)


def replace_literals(text: str, replacement: Callable[[str], str]) -> str:
    """Passes each string and character literal, with its quotes, but for the wide ones."""

    def replace(match: re.Match[str]) -> str:
        narrow = match[0][0] in "\"'" and text[match.start() - 1] not in "LuU"
        return replacement(match[0]) if narrow else match[0]

    return _NOT_CODE.sub(replace, text)


def replace_code(text: str, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> str:
    """`re.sub` on code alone. Every line keeps its number, so that messages still point at it."""
    pieces, position = [], 0
    for match in re.finditer(pattern, code_only(text), re.MULTILINE):
        new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
        pieces += [text[position : match.start()], new, "\n" * (match[0].count("\n") - new.count("\n"))]
        position = match.end()
    return "".join([*pieces, text[position:]])


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", code_only(text)))


class Function(NamedTuple):
    name: str  # with its class, if written so: `Poker::draw`
    start: int
    body: int  # the offset of its opening brace
    end: int


def functions(code: str) -> Iterator[Function]:
    """The definitions in text from `code_only`, those in classes too, but none inside another."""
    start = end = 0
    for mark in re.finditer(r"(?m)[;{}]|^[ \t]*#.*", code):
        if mark.start() < end:
            continue
        head = code[start : mark.start()]
        if (
            mark[0] == "{"
            and (named := _FUNCTION_NAME.search(head[:1000]))
            and "=" not in head[: named.start()]
        ):
            end = block_end(code, mark.start())
            yield Function(named[1], mark.start() - len(head.lstrip()), mark.start(), end)
        start = max(end, mark.end())


def with_member(text: str, owner: str, member: str) -> str:
    """The text with `member` at the end of the class `owner`, if it has that class."""
    code = code_only(text)
    if not (opening := re.search(rf"\b(?:class|struct)\s+{owner}\b[^;{{}}]*\{{", code)):
        return text
    closing = block_end(code, opening.end() - 1) - 1
    return f"{text[:closing]} {member} {text[closing:]}"


def without_nested(code: str) -> str:
    """The same offsets, with all that is inside brackets of any kind blanked."""
    kept, depth = [], 0
    for character in code:
        depth -= character in ")]}"
        kept.append(" " if depth > 0 else character)
        depth += character in "([{"
    return "".join(kept)


def block_end(code: str, opening: int) -> int:
    depth = 0
    for brace in re.compile("[{}]").finditer(code, opening):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(code)


def with_comments_above(text: str, start: int) -> int:
    """Where a definition at `start` begins, with its indentation and the comments that touch it."""
    before = text[:start].rstrip(" \t")
    while before.endswith("\n"):
        above = before[:-1].rstrip(" \t")
        line = above.rfind("\n") + 1
        opening = above.rfind("/*") if above.endswith("*/") else above.find("//", line)
        rest = above[:opening].rstrip(" \t")
        if opening < 0 or rest[-1:] not in ("", "\n"):
            break
        before = rest
    return len(before)
