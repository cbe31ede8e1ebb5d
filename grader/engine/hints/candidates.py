"""Puts the edits of a student's files in order: likely mistakes on suspect lines first."""

from collections.abc import Mapping, Sequence

from grader.engine.hints.lines import Suspects
from grader.engine.hints.regrading import line_changes
from grader.languages.edits import Edit
from grader.languages.fixes import possible_fixes
from grader.languages.grammar import Grammar
from grader.languages.output_fixes import output_fixes

MOST_LINES = 120  # of a file, that are edited
LONGEST_FILE = 100_000  # characters
FIRST = 5  # the weight of the likeliest line; the next has one more
# What is added to a suspect line's weight for lines that coverage can't tell from it, or can't see.
NEIGHBOUR, GLOBAL, SAME_FUNCTION, UNSUSPECTED = 6, 3, 15, 30
_ADDITIONS = ("reset", "guard", "return")  # these belong to a function more than to a line


def ordered_edits(
    original: Mapping[str, str],
    sources: Mapping[str, str],
    suspects: Suspects,
    grammar: Grammar,
    outputs: Sequence[tuple[str, str]],
) -> list[tuple[str, Edit]]:
    """`suspects` are lines of `original`, which earlier edits have made into `sources`."""
    weighed: dict[tuple[str, int, int, str], tuple[float, str, Edit]] = {}
    for file, text in sources.items():
        if len(text) > LONGEST_FILE:
            continue
        lines = _lines_now(original[file], text)
        ranks = {
            lines[place.line]: FIRST + rank
            for rank, place in reversed(list(enumerate(suspects.ranked)))
            if place.file == file and place.line in lines
        }
        weights, of_function = _weights(text, grammar, ranks, suspects)
        chosen = set(sorted(weights, key=weights.__getitem__)[:MOST_LINES])
        told = output_fixes(text, grammar, outputs)
        for edit in (*told, *possible_fixes(text, grammar, chosen)):
            weight = weights[edit.line]
            if edit.kind == "text":  # the output points at it
                weight = min(weight, FIRST)
            elif edit.kind in _ADDITIONS:
                weight = min(weight, of_function.get(edit.line, weight) + 1)
            weighed.setdefault((file, edit.start, edit.end, edit.new), (edit.rarity * weight, file, edit))
    return [(file, edit) for _, file, edit in sorted(weighed.values(), key=lambda each: each[0])]


def _lines_now(before: str, after: str) -> dict[int, int]:
    return {
        line + 1: max(1, min(first + line - start + 1, last))
        for _, start, end, first, last in line_changes(before, after)
        for line in range(start, end)
    }


def _weights(
    text: str, grammar: Grammar, ranks: Mapping[int, int], suspects: Suspects
) -> tuple[dict[int, int], dict[int, int]]:
    """For each line: its own weight, and the least in its function."""
    rows, root = text.split("\n"), grammar.parse(text)
    usual = FIRST + UNSUSPECTED + len(suspects.ranked)
    weights = dict.fromkeys(range(1, len(rows) + 1), usual) | dict(ranks)

    def lower(lines: range, weight: int) -> None:
        weights.update({line: min(weights[line], weight) for line in lines if line in weights})

    used: dict[str, int] = {}
    for node in root.walk():
        if node.type == "identifier" and node.line in ranks:
            used[node.text] = min(ranks[node.line], used.get(node.text, usual))
    of_function: dict[int, int] = {}
    for function in (node for node in root.walk() if node.type in grammar.functions):
        lines = range(function.line, function.last_line + 1)
        is_named = grammar.function_name(function) == suspects.function
        least = FIRST if is_named else min(ranks.get(line, usual) for line in lines)
        lower(lines, least + (NEIGHBOUR if is_named else SAME_FUNCTION))
        of_function |= dict.fromkeys(lines, least)
    for line, weight in ranks.items():
        lower(range(line - 1, line + 2), weight + NEIGHBOUR)
    for node in (node for node in root.walk() if node.role in ("declarator", "name", "left")):
        if node.type == "identifier" and node.text in used and node.line not in of_function:
            whole = node.inside(frozenset(grammar.bindings)) or node
            lower(range(whole.line, whole.last_line + 1), used[node.text] + GLOBAL)
    return weights, of_function
