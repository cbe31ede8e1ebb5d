"""What a language's evaluator is sent, and what it answers. It is never sent an expected value.

Its arguments are the setup's files, `--`, and the program's files. Each line of its input is a case, with
tabs between the steps. A step is words in prefix order, each a letter and its text. HEX is of UTF-8.

    N  T  F  iWHOLE  fFRACTION  sHEX   a constant; only answers have gSINGLE, bHEX (bytes) and oCLASS
    lCOUNT  tCOUNT  eCOUNT  dCOUNT     a list, tuple or set of the next entries; a map of the next pairs
    vNAME  =NAME                       a variable; setting it to what follows
    cCOUNT:NAME  mCOUNT:NAME           a function or class, then arguments; a method, its object, arguments
    aNAME  x  r                        a field of what follows; an entry at an index; as many first entries
    pHEX:NAME                          for Python, the step's own source, and the function that it calls

DECKGRADER_UNCAUGHT may hold the index of a step whose exception is left for a debugger or a sanitizer.
Each case gets a fresh copy of the program. Standard output has what that prints, and lines after MARK:

    .SECONDS           a case begins, when this much CPU time has been used
    =VALUE             a step gave this
    !CLASSES HEX       it raised an exception of these classes, with this report; the case goes on
    ?missing HEX       it uses this name, which the program lacks; the case ends
    ?misfit HEX        the program does not take its arguments, for this reason; likewise
    #ENDING CODE       the case's own process is over, by `exit` or `signal`
    $                  the case is over
"""

import ast
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from grader.assignments.functions.cases import Step
from grader.assignments.functions.values import Map, Opaque, Set, Single, Value, literal
from grader.model.messages import msg

MARK = "\x1edeckgrader "
DEEPEST = 100


class Answer(NamedTuple):
    """How one step went."""

    kind: Literal["value", "raised", "missing", "misfit", "exit", "signal", "limit"]
    value: Value = None  # for an exception, its classes; for a signal, its number; for a limit, which
    report: str = ""
    printed: str = ""
    loading: bool = False  # the program did not get as far as the step


def request(steps: Sequence[Step], as_source: bool) -> str:
    """Raises `ValueError` for a step that only Python could run."""
    words = (
        [f"p{_hex(step.source)}:{step.function}"] if as_source else _statement(step.tree) for step in steps
    )
    return "\t".join(map(" ".join, words)) + "\n"


def _statement(node: ast.stmt) -> list[str]:
    match node:
        case ast.Expr(value):
            return _expression(value)
        case ast.Assign([ast.Name(name)], value):
            return [f"={name}", *_expression(value)]
    raise _only_python(node)


def _expression(node: ast.expr) -> list[str]:
    def each_of(head: str, nodes: Sequence[ast.expr | None]) -> list[str]:
        return [head, *(word for each in nodes for word in _expression(each or ast.Starred(node)))]

    try:
        return list(_constant(literal(node)))
    except ValueError:
        pass
    match node:
        case ast.Name(name):
            return [f"v{name}"]
        case ast.List(entries) | ast.Tuple(entries):
            return each_of(f"{'l' if isinstance(node, ast.List) else 't'}{len(entries)}", entries)
        case ast.Dict(keys, values):
            return each_of(
                f"d{len(keys)}", [each for pair in zip(keys, values, strict=True) for each in pair]
            )
        case ast.Call(ast.Name(name), arguments, []):
            return each_of(f"c{len(arguments)}:{name}", arguments)
        case ast.Call(ast.Attribute(owner, name), arguments, []):
            return each_of(f"m{len(arguments)}:{name}", [owner, *arguments])
        case ast.Attribute(owner, name):
            return each_of(f"a{name}", [owner])
        case ast.Subscript(owner, ast.Slice(None, ast.expr() as count, None)):
            return each_of("r", [owner, count])
        case ast.Subscript(owner, index) if not isinstance(index, ast.Slice):
            return each_of("x", [owner, index])
    raise _only_python(node)


def _only_python(node: ast.AST) -> ValueError:
    return ValueError(
        msg(
            "only Python can run `{text}`; in other languages a case has values, variables, calls and fields",
            text=ast.unparse(node)[:80],
        )
    )


def _constant(value: Value) -> Iterator[str]:
    match value:
        case None | True | False:
            yield str(value)[0]
        case int():
            yield f"i{value}"
        case float():
            yield f"f{value!r}".replace("inf", "Infinity").replace("nan", "NaN")
        case str():
            yield f"s{_hex(value)}"
        case list() | tuple() | Set():
            entries = value.entries if isinstance(value, Set) else value
            yield f"{'e' if isinstance(value, Set) else type(value).__name__[0]}{len(entries)}"
            yield from (word for each in entries for word in _constant(each))
        case Map(pairs):
            yield f"d{len(pairs)}"
            yield from (word for pair in pairs for each in pair for word in _constant(each))
        case _:
            raise ValueError(value)


def answer_in(line: str, printed: str) -> Answer:
    """The program can print such a line itself, so it may hold anything."""
    first, _, rest = line[1:].partition(" ")
    try:
        if line[0] == "=":
            return Answer("value", _value(iter(line[1:].split()), DEEPEST), printed=printed)
        if line[0] == "!":
            return Answer("raised", tuple(first.split(",")), _text(rest), printed)
        return Answer("missing" if first == "missing" else "misfit", None, _text(rest), printed)
    except (ValueError, StopIteration):
        return Answer("value", Opaque("unreadable"), printed=printed)


def _value(words: Iterator[str], room: int) -> Value:
    word = next(words)
    letter, text = word[0], word[1:]
    if letter in "lted" and room:
        entries = [_value(words, room - 1) for _ in range(int(text) * (1 + (letter == "d")))]
        if letter == "d":
            return Map(tuple(zip(entries[::2], entries[1::2], strict=True)))
        return entries if letter == "l" else tuple(entries) if letter == "t" else Set(tuple(entries))
    match letter:
        case "N" | "T" | "F":
            return None if letter == "N" else letter == "T"
        case "i":
            return int(text, 0)
        case "f":
            return float(text)
        case "g":
            return Single(text)
        case "s":
            return _text(text)
        case "b":
            return bytes.fromhex(text)
        case "o":
            return Opaque(text[:80].replace("+", " "))
    raise ValueError(word)


def _hex(text: str) -> str:
    return text.encode(errors="replace").hex()


def _text(digits: str) -> str:
    return bytes.fromhex(digits).decode(errors="backslashreplace")
