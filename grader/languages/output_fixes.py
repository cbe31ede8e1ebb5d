"""The edits that a wrong output suggests, when it is set beside the expected one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from grader.languages.edits import Edit, editable, put, together
from grader.languages.grammar import Grammar, Node

LONGEST_OUTPUT = 600  # characters that are compared
MOST_ADDED = 30  # to one literal
_ESCAPES = {"\n": r"\n", "\t": r"\t", "\\": "\\\\", '"': r"\"", "'": r"\'"}
_FIELD = re.compile(r"(%[-+ 0#]*\d*(?:\.\d+)?[lh]*[a-zA-Z]|\{[^{}]*\})")
_NUMBER = re.compile(r"\d{1,9}")


def output_fixes(text: str, grammar: Grammar, outputs: Sequence[tuple[str, str]]) -> list[Edit]:
    """From pairs of what was observed and what was expected. No number is ever written into a string."""
    nodes = list(editable(grammar.parse(text), grammar))
    literals = [node for node in nodes if node.type in grammar.strings]
    printing = [n for n in nodes if n.type == "expression_statement" and re.match(grammar.printing, n.text)]
    found: list[Edit] = []
    for observed, expected in outputs:
        observed, expected = observed[:LONGEST_OUTPUT], expected[:LONGEST_OUTPUT]
        unwanted = [
            put("text", each, _nothing(each, grammar))
            for each in printing
            if _is_unwanted(each, grammar, observed, expected)
        ]
        aligned = _Alignment(observed, expected)
        corrected = [edit for node in literals if (edit := _corrected(node, aligned))]
        printed = [each for each in corrected if any(n.start < each.start < n.end for n in printing)]
        found += [together(edits, text) for edits in (unwanted, printed) if len(edits) > 1]
        found += (
            *unwanted,
            *printed,
            *(replace(each, rarity=3) for each in corrected if each not in printed),
        )
        found += _numbers([node for node in nodes if node.type in grammar.numbers], observed, expected)
        if observed.count("\n") != expected.count("\n"):
            found += _line_ends(printing, grammar, is_missing=observed.count("\n") < expected.count("\n"))
    return list(dict.fromkeys(found))


def _nothing(statement: Node, grammar: Grammar) -> str:
    block = statement.parent
    has_others = block is not None and block.type in grammar.blocks and len(block.parts) > 1
    return "" if has_others else "{}" if grammar.braces else grammar.empty_statement


def _is_unwanted(statement: Node, grammar: Grammar, observed: str, expected: str) -> bool:
    """It prints a prompt, or some other words that the expected output lacks."""
    texts = (node.text for node in statement.walk() if node.type in grammar.strings)
    words = [word for text in texts for word in re.findall(r"[^\W\d]{2,}", re.sub(r"\\.|%\w+", " ", text))]
    return any(word in observed for word in words) and not any(
        word.lower() in expected.lower().split() for word in words
    )


class _Alignment:
    """Where each stretch of the observed output is in the expected one."""

    def __init__(self, observed: str, expected: str) -> None:
        self.observed = observed
        old, new = (re.findall(r"[^\W\d]+|\d+|.", each, re.DOTALL) for each in (observed, expected))
        # Any number matches any other, so that a wrong answer hides no wrong wording beside it.
        shapes = [[_NUMBER.sub("0", word) for word in each] for each in (old, new)]
        matcher = SequenceMatcher(None, shapes[0], shapes[1], autojunk=False)
        self.changes = [
            (len("".join(old[:start])), len("".join(old[:end])), "".join(new[first:last]))
            for kind, start, end, first, last in matcher.get_opcodes()
            if kind != "equal"
        ]

    def corrected(self, start: int, end: int) -> str:
        """With the changes that lie within the stretch, or add to its ends."""
        text = self.observed[start:end]
        for first, last, new in reversed(self.changes):
            if start <= first <= last <= end and not _NUMBER.search(new):
                text = text[: first - start] + new + text[last - start :]
        return text


def _corrected(literal: Node, aligned: _Alignment) -> Edit | None:
    """The literal is looked for in the output, with anything in the place of each of its fields."""
    if not (quoted := re.fullmatch(r"""(f?(["']))(.+)\2""", literal.text)) or quoted[3].startswith(quoted[2]):
        return None
    pieces = _FIELD.split(quoted[3])
    fixed = [re.sub(r"\\[nt\\\"']", lambda escape: _unescaped(escape[0]), piece) for piece in pieces[::2]]
    if len(fixed) > 7:  # the search below could take long
        return None
    pattern = r"[^\s,:]{1,20}".join(f"({re.escape(piece)})" for piece in fixed)
    for printed in re.finditer(pattern, aligned.observed):
        new = [aligned.corrected(*printed.span(group + 1)) for group in range(len(fixed))]
        if new != fixed and len("".join(new)) <= len("".join(fixed)) + MOST_ADDED:
            escaped = {
                sign: escape for sign, escape in _ESCAPES.items() if sign not in "\"'" or sign == quoted[2]
            }
            pieces[::2] = [piece.translate(str.maketrans(escaped)) for piece in new]
            return put("text", literal, quoted[1] + "".join(pieces) + quoted[2])
    return None


def _unescaped(escape: str) -> str:
    return next(sign for sign, written in _ESCAPES.items() if written == escape)


def _numbers(constants: Sequence[Node], observed: str, expected: str) -> Iterator[Edit]:
    """A constant that shows in the output where another number is due. One digit would be chance."""
    old, new = _NUMBER.findall(observed), _NUMBER.findall(expected)
    wrong = {(one, other) for one, other in zip(old, new, strict=False) if one != other and len(one) > 1}
    for seen, due in sorted(wrong) if len(old) == len(new) and len(wrong) < 4 else ():
        yield from (put("number", node, str(int(due)), 1) for node in constants if node.text == seen)


def _line_ends(printing: Sequence[Node], grammar: Grammar, is_missing: bool) -> Iterator[Edit]:
    ended = []
    for statement in printing:
        last = [node for node in statement.walk() if node.type in grammar.strings][-1:]
        for node in (node for node in last if node.text.endswith('"')):
            if node.text.endswith('\\n"') != is_missing:
                ended.append(
                    put("text", node, node.text[:-1] + '\\n"' if is_missing else node.text[:-3] + '"', 1.5)
                )
    yield from [together(ended, printing[0].source), *ended] if len(ended) > 1 else ended
    loops = (loop for each in printing for loop in each.ancestors() if loop.type in grammar.loops)
    for node in dict.fromkeys((*loops, *printing)) if is_missing else ():
        line = node.source[node.source.rfind("\n", 0, node.start) + 1 : node.start]
        if node.parent and node.parent.type in grammar.blocks and not line.strip():
            new = f"\n{line}{grammar.statement.format(grammar.new_line)}"
            yield Edit("text", node.last_line, node.end, node.end, new, 2)
