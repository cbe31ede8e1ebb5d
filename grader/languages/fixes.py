"""The small edits that may fix a beginner's mistake. They use nothing but the student's own text."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from textwrap import indent

from grader.languages.edits import Edit, editable, is_condition, is_operator, put, together
from grader.languages.grammar import Grammar, Node, names
from grader.languages.variables import NUMERIC, Variable, Variables

MOST_OTHERS = 6  # names or numbers that are tried in the place of one
ALIKE = 0.6  # names with this much in common are taken for each other
_COMPARISONS = names("< <= > >= == !=")
_LOGICAL = names("&& || and or")
_JUMPS = names("break_statement continue_statement return_statement")


def possible_fixes(text: str, grammar: Grammar, lines: Container[int]) -> list[Edit]:
    """Those on these lines, in the order of the text, each once. Some may not build."""
    source = _Source(text, grammar, lines)
    best: dict[tuple[int, int, str], Edit] = {}
    for edit in sorted((*_Expressions(source), *_Statements(source)), key=lambda edit: edit.rarity):
        if edit.line in lines and edit.new != text[edit.start : edit.end]:
            best.setdefault((edit.start, edit.end, edit.new), edit)
    return sorted(best.values(), key=lambda edit: edit.start)


class _Source:
    def __init__(self, text: str, grammar: Grammar, lines: Container[int]) -> None:
        self.text, self.grammar, self.lines, self.root = text, grammar, lines, grammar.parse(text)
        self.nodes = list(editable(self.root, grammar))
        self.variables = Variables(self.root, grammar)

    def of_type(self, types: Iterable[str]) -> list[Node]:
        return [node for node in self.nodes if node.type in types]

    def at(self, node: Node, seen: Mapping[str, Variable], renaming: bool = False) -> list[str]:
        """The ways to write `node` where `seen` are the variables. With `renaming`, one may be another."""
        own = self.variables.seen_from(node)
        used = (each.text for each in node.walk() if each.type == "identifier" and each.role != "attribute")
        local = {name for name in used if name in own and own[name].scope.parent}
        lacking = [name for name in local if name not in seen or seen[name].type != own[name].type]
        if not lacking:
            return [node.text]
        if len(lacking) > 1 or not renaming:
            return []
        fitting = (
            name for name, each in seen.items() if each.type == own[lacking[0]].type and each.scope.parent
        )
        others = [name for name in fitting if name not in local][:2]
        return [re.sub(rf"(?<![\w.]){re.escape(lacking[0])}\b", other, node.text) for other in others]


def _operator(node: Node | None) -> str:
    signs = (child.text for child in node.children if not child.named) if node else ()
    return next(iter(signs), "")


def _is_negative(node: Node | None) -> bool:
    return node is not None and node.end - node.start < 20 and bool(re.fullmatch(r"-\d+", node.text))


def _folded(text: str) -> str:
    """With `10` for the `11 - 1` that a rewrite has made."""
    return re.sub(
        r"(?<=[(,=] |.\()(\d{1,9}) ([-+] 1)(?=[,;)])",
        lambda m: str(int(m[1]) + int(m[2].replace(" ", ""))),
        text,
    )


def _nearest(others: Iterable[Node], node: Node) -> list[str]:
    ordered = sorted(others, key=lambda other: abs(other.start - node.start))
    return list(dict.fromkeys(other.text for other in ordered if other.text != node.text))


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one.lower(), other.lower()).ratio()


def _by_likeness(name: str, others: Iterable[str]) -> list[str]:
    return sorted(set(others) - {name}, key=lambda other: (-_likeness(name, other), other))


def _each(kind: str, node: Node, others: Sequence[str], rarity: float, step: float = 1) -> Iterator[Edit]:
    """The first of the others is the likeliest."""
    for index, other in enumerate(others[:MOST_OTHERS]):
        yield put(kind, node, other, rarity + step * index)


def _swapped(kind: str, first: Node, second: Node, rarity: float) -> Edit:
    between = first.source[first.end : second.start]
    return Edit(kind, first.line, first.start, second.end, second.text + between + first.text, rarity)


class _Expressions:
    """Edits within one statement."""

    def __init__(self, source: _Source) -> None:
        self.source, self.grammar = source, source.grammar
        self.identifiers = source.of_type({"identifier"})
        self.constants = [node for node in self.identifiers if node.text.isupper() and len(node.text) > 1]
        self.members = [node for node in source.of_type(self.grammar.members) if len(node.parts) == 2]
        self.numbers = [node for node in source.of_type(self.grammar.numbers) if node.text.isdecimal()]
        self.functions = {self.grammar.function_name(each) for each in source.of_type(self.grammar.functions)}
        self.tests = [
            node
            for node in source.nodes
            if (node.type in self.grammar.operations and _operator(node) in ("==", "!="))
            or (
                node.type in self.grammar.calls
                and is_condition(
                    node.parent if node.parent and node.parent.type in self.grammar.negations else node
                )
            )
        ]
        # Imports bind names too, and so do classes and keyword arguments.
        bound = (
            node.text for node in source.root.walk() if node.role == "name" or node in source.variables.bound
        )
        self.defined = {*bound, *self.grammar.known_names}
        self.defined |= {
            w
            for node in source.root.walk()
            if node.type in self.grammar.ignored
            for w in re.findall(r"\w+|\*", node.text)
        }

    def __iter__(self) -> Iterator[Edit]:
        grammar = self.grammar
        for node in (node for node in self.source.nodes if node.line in self.source.lines):
            yield from self._confusions(node)
            for rewrite in grammar.rewrites:
                if rewrite.type == node.type:
                    new = re.sub(rewrite.pattern, rewrite.replacement, node.text)
                    if new != node.text:
                        yield put("rewrite", node, _folded(new), rewrite.rarity)
            if (node.type in grammar.numbers and not _is_negative(node.parent)) or _is_negative(node):
                yield from self._constants(node)
            elif node.type == "identifier" and node.role not in ("attribute", "name", "declarator"):
                yield from self._names(node)
            elif node.type in grammar.members:
                yield from self._members(node)
            elif node.type in grammar.lists:
                rarity = 4 if node.role == "arguments" else 2
                yield from (_swapped("order", *pair, rarity) for pair in pairwise(node.parts))
            yield from self._parts(node)
            yield from self._bounds(node)
            if is_condition(node) and _operator(node) not in (*_COMPARISONS, "in", "not in", "!", "not"):
                yield put("negation", node, grammar.negation.format(node.text), 3)
            if is_condition(node):
                yield from self._stricter(node)
            if node.role == "declarator" and self._lacks_value(node):
                yield put("reset", node, f"{node.text} = 0", 1.5)

    def _stricter(self, condition: Node) -> Iterator[Edit]:
        """With a test that the student makes elsewhere, the commonest first."""
        seen, words = self.source.variables.seen_from(condition), set(re.findall(r"\w+", condition.text))
        fitting = Counter(
            text
            for test in self.tests
            for text in self.source.at(test, seen, renaming=True)
            if text not in condition.text and words & set(re.findall(r"[^\W\d]\w*", text))
        )
        own = (
            f"({condition.text})" if _operator(condition) in ("||", "or", "?", "if", "=") else condition.text
        )
        both = self.grammar.conjunction
        for index, (text, _) in enumerate(fitting.most_common(3)):
            opposite = text.replace("==", "!=") if "==" in text else text.replace("!=", "==")
            for test in (text, opposite if opposite != text else self.grammar.negation.format(text)):
                yield put("condition", condition, both.format(test, own), 4 + index)

    def _lacks_value(self, node: Node) -> bool:
        variable = self.source.variables.bound.get(node)
        is_local = variable and not variable.is_parameter and variable.scope.parent
        return bool(is_local and variable and NUMERIC.fullmatch(variable.type))

    def _confusions(self, node: Node) -> Iterator[Edit]:
        if node.children or not node.parent or not (others := self.grammar.confusions.get(node.text)):
            return
        is_word = node.text.isidentifier() and (node.named or node is node.parent.children[0])
        if not (is_word or is_operator(node, self.grammar)):
            return
        whole = node.parent.parent
        is_statement = whole is not None and whole.type == "expression_statement"
        if node.text == "==" and is_statement:
            yield put("operator", node, "=", 0.5)
        elif node.text == "=" and not is_statement:
            yield put("operator", node, "==", 0.5 if is_condition(node.parent) else 4)
        elif node.text == "=":
            yield from _each("operator", node, others[:2], 2, 4)
        else:
            yield from _each("operator", node, others, 1)

    def _constants(self, node: Node) -> Iterator[Edit]:
        if not re.fullmatch(r"-?(?:0|[1-9]\d{0,17})", node.text):
            return
        value = int(node.text)
        yield put("constant", node, str(value + 1), 1.5)
        yield put("constant", node, str(value - 1), 1.5 if value else 3)
        yield from _each(
            "constant", node, ["0", str(value * 2), str(value // 2), str(value + 2), str(value - 2)], 4
        )
        yield from _each("constant", node, _nearest(self.numbers, node)[:3], 5)

    def _names(self, node: Node) -> Iterator[Edit]:
        seen, name = self.source.variables.seen_from(node), node.text
        if node in self.source.variables.bound and (self.grammar.braces or name not in seen):
            return
        local = [other for other, variable in seen.items() if variable.scope.parent]
        if self.grammar.known_names and name not in self.defined and "*" not in self.defined:
            known = [*seen, *self.functions] if node.role == "function" else list(seen)
            alike = _by_likeness(name, known)
            uses = [each for each in self.identifiers if each.text == name and each.role != "attribute"]
            for other in alike[:3] if node is uses[0] else ():
                yield together([put("variable", use, other, 0.3) for use in uses], node.source)
            yield from _each("variable", node, alike, 0.5)
        elif node.role == "function":
            if name in self.functions:
                yield from _each("variable", node, _by_likeness(name, self.functions)[:2], 6, 3)
        elif node in self.constants and name not in local:
            yield from _each("variable", node, _nearest(self.constants, node), 3)
        else:
            declared = seen[name].type if name in seen else None
            fitting = [other for other in local if other != name and declared in (seen[other].type, None)]
            fitting.sort(key=lambda other: _likeness(name, other) < ALIKE)
            yield from _each("variable", node, fitting, 2.5 if name in seen else 7, 0.7)

    def _members(self, node: Node) -> Iterator[Edit]:
        if len(node.parts) != 2:
            return
        owner, name = node.parts
        alike = [each for each in self.members if (each.role == "function") == (node.role == "function")]
        own = _nearest((each.parts[1] for each in alike if each.parts[0].text == owner.text), name)
        # The other members of whatever has a member of this name.
        kin = {each.parts[0].text for each in alike if each.parts[1].text == name.text}
        others = _nearest((each.parts[1] for each in alike if each.parts[0].text in kin), name)
        spelt = [
            each
            for each in _nearest((each.parts[1] for each in alike), name)
            if _likeness(name.text, each) > 0.8
        ]
        ordered = sorted(
            dict.fromkeys((*spelt, *own, *others)), key=lambda other: _likeness(name.text, other) < ALIKE
        )
        yield from _each("variable", name, ordered, 6 if node.role == "function" else 2)

    def _parts(self, node: Node) -> Iterator[Edit]:
        """Something that should not be there, or two operands the wrong way round."""
        grammar, parts, sign = self.grammar, node.parts, _operator(node)
        if node.type in grammar.operations and len(parts) == 2:
            if sign in _LOGICAL:
                yield from (put("part", node, part.text, 2) for part in parts)
            elif sign in ("+", "-", "*", "/", "//", "%"):
                is_offset = sign in "+-" and parts[1].type in grammar.numbers
                yield put("part", node, parts[0].text, 1.5 if is_offset else 4)
                yield put("part", node, parts[1].text, 3 if parts[0].type in grammar.numbers else 6)
            if sign in ("-", "/", "//", "%"):
                yield _swapped("order", parts[0], parts[1], 6)
        elif node.type in grammar.negations and parts:
            yield put("negation", node, parts[-1].text, 1.5)
        elif node.type in grammar.calls and (listed := node.child("arguments")) and len(listed.parts) == 1:
            if not grammar.braces and node.parent and node.parent.type != "expression_statement":
                yield put("part", node, listed.parts[0].text, 7)
        elif node.type in grammar.assignments and sign == "=" and len(parts) == 2:
            if parts[1].type == "identifier" and node.parent and node.parent.type == "expression_statement":
                yield _swapped("order", parts[0], parts[1], 4)
        elif node.type == "conditional_expression" and len(parts) == 3:
            yield _swapped("order", parts[1 if grammar.braces else 0], parts[2], 4)

    def _bounds(self, node: Node) -> Iterator[Edit]:
        """A value that is off by one, or lacks a conversion."""
        grammar, parent = self.grammar, node.parent
        computed = {"identifier", *grammar.calls, *grammar.members, *grammar.subscripts}
        is_sum = node.type in grammar.operations and _operator(node) in ("+", "-", "*", "/", "//", "%")
        if parent is None or not (node.type in computed or is_sum):
            return
        if parent.type in (*grammar.subscripts, "subscript_argument_list", "slice"):
            rarity = 3 if node.start > parent.start or parent.type == "slice" else 0
        elif parent.type == "return_statement" or parent.role == "arguments":
            rarity = 4
        elif parent.type in grammar.operations and _operator(parent) in _COMPARISONS:
            rarity = 5 if node is parent.parts[-1] else 0
        else:
            rarity = 5 if node.role in ("right", "value") and parent.type not in grammar.operations else 0
        if not rarity:
            return
        is_looped_over = parent.type in grammar.loops
        variable = self.source.variables.seen_from(node).get(node.text)
        if not is_looped_over and (variable is None or NUMERIC.fullmatch(variable.type)):
            yield from (put("bound", node, f"{node.text} {sign} 1", rarity) for sign in "+-")
        if is_sum and _operator(node) == "+" and (loop := node.inside(grammar.loops)):
            # A count that should start again from 0, as the loop's own does.
            head = loop.text[: (loop.child("body") or loop).start - loop.start]
            sizes = re.findall(r"(?:< ?|range\()(\w+)[;)]", head)
            yield from (put("bound", node, f"({node.text}) % {size}", 3) for size in sizes)
        if is_looped_over or parent.type in (*grammar.assignments, "return_statement"):
            wrapped = [wrapper.format(node.text) for wrapper in grammar.wrappers]
            yield from (put("conversion", node, new, 4 + index) for index, new in enumerate(wrapped))


class _Statements:
    """Edits that drop, move or add a statement."""

    def __init__(self, source: _Source) -> None:
        self.source, self.grammar, self.text = source, source.grammar, source.text
        self.blocks = {block: self._statements(block) for block in source.of_type(self.grammar.blocks)}
        every = [statement for statements in self.blocks.values() for statement in statements]
        self.actions = [
            each for each in every if each.type == "expression_statement" and "\n" not in each.text
        ]
        self.guards = [
            each
            for each in every
            if each.type == "if_statement"
            and re.fullmatch(r"[^\n]*\s*\b(?:continue|return|break)[;\s}]*", each.text)
        ]
        self.resets = list(dict.fromkeys(self._resets()))

    def __iter__(self) -> Iterator[Edit]:
        for block, statements in self.blocks.items():
            if not any(line in self.source.lines for line in range(block.line, block.last_line + 1)):
                continue
            for statement in statements:
                yield from self._dropped(statement, len(statements))
            for first, second in pairwise(statements):
                if not self.grammar.declarations & {first.type, second.type}:
                    yield _swapped("swap", first, second, 4)
                yield from self._joined(first, second)
            for first, middle, last in zip(statements, statements[1:], statements[2:], strict=False):
                if first.type == middle.type == last.type == "if_statement":
                    yield from self._past_two(first, middle, last)
            if statements and block.parent:
                yield from self._moved_out(block, statements)
                yield from self._added(block, statements)
        for clause in self.source.of_type({"else_clause", "elif_clause"}):
            yield put("drop", clause, "", 4)
            yield from self._after_the_loop(clause)
        for branch in self.source.of_type({"if_statement", "elif_clause"}):
            yield from self._branches_swapped(branch)

    def _statements(self, block: Node) -> list[Node]:
        parts = (part for part in block.parts if part.role != "value")  # a case's label
        return [part for part in parts if not (part.parts and part.parts[0].type in self.grammar.strings)]

    def _dropped(self, statement: Node, count: int) -> Iterator[Edit]:
        if statement.type not in self.grammar.declarations and statement.type != "pass_statement":
            is_simple = statement.type == "expression_statement" or statement.type in _JUMPS
            new = "" if count > 1 or self.grammar.braces else self.grammar.empty_statement
            yield put("drop", statement, new, 2 if is_simple else 4)

    # Moving.

    def _joined(self, first: Node, second: Node) -> Iterator[Edit]:
        """One of two neighbours belongs inside the other."""
        inner = [block for block in first.walk() if self.blocks.get(block) and block.end == first.end]
        is_movable = second.type not in self.grammar.declarations
        for block in inner if is_movable else ():
            if added := self._after(self.blocks[block][-1], self._lifted(second), "move", 4):
                yield together([put("move", second, "", 4), added], self.text)
        body = second.child("body") if second.type in self.grammar.loops else None
        if body and self.blocks.get(body) and not first.child("body") and not first.child("consequence"):
            added = self._before(self.blocks[body][0], self._lifted(first), "move", 3)
            yield together([put("move", first, "", 3), added], self.text)
        if not self.grammar.braces or not is_movable:
            return
        # Braces that were left out, and a missing `else`.
        if (body := first.child("body") or first.child("consequence")) and body.end == first.end:
            if body.text == ";":
                yield Edit("drop", body.line, body.start, second.end, self.text[body.end : second.end], 0.5)
            elif body.type not in self.grammar.blocks:
                new = f"{{ {self.text[body.start : second.end]} }}"
                rarity = 1 if len(self._indentation(second)) > len(self._indentation(first)) else 5
                yield Edit("move", second.line, body.start, second.end, new, rarity)
            if first.type == "if_statement":
                new = self.text[first.start : second.start] + "else " + second.text
                yield Edit(
                    "move", second.line, first.start, second.end, new, 3 if second.type == first.type else 5
                )

    def _past_two(self, first: Node, middle: Node, last: Node) -> Iterator[Edit]:
        """Tests in the wrong order, by more than one place."""
        for order in ((middle, last, first), (last, first, middle)):
            places = zip((first, middle, last), order, strict=True)
            yield together([put("swap", place, node.text, 6) for place, node in places], self.text)

    def _branches_swapped(self, branch: Node) -> Iterator[Edit]:
        """Each with its condition, in a chain of `else if`."""
        chain = branch.parent if branch.type == "elif_clause" and branch.parent else branch
        later = (each for each in chain.children if each.role == "alternative" and each.start > branch.start)
        if (other := next(later, None)) and self.grammar.braces and other.parts:
            other = other.parts[0]
        one, two = (
            [each.child(role) for role in ("condition", "consequence")] if each else []
            for each in (branch, other)
        )
        pairs = [(a, b) for a, b in zip(one, two, strict=False) if a and b]
        if len(pairs) == 2:
            edits = [put("swap", a, b.text, 3) for pair in pairs for a, b in (pair, pair[::-1])]
            yield together(edits, self.text)

    def _moved_out(self, block: Node, statements: list[Node]) -> Iterator[Edit]:
        """The first statement belongs before the loop or test that holds it, or the last one after it."""
        owner = next((each for each in block.ancestors() if each.parent in self.blocks), None)
        if owner is None or owner.type in self.grammar.functions or len(statements) < 2:
            return
        first, last = statements[0], statements[-1]
        rarity = 2 if owner.type in self.grammar.loops else 3
        if added := self._after(owner, self._lifted(last), "move", rarity):
            yield together([put("move", last, "", rarity), added], self.text)
        added = self._before(owner, self._lifted(first), "move", 3)
        yield together([put("move", first, "", 3), added], self.text)

    def _after_the_loop(self, clause: Node) -> Iterator[Edit]:
        """An `else` that gives up on the first turn of a search."""
        jumps = [node for node in clause.walk() if node.type == "return_statement"]
        loop = clause.inside(self.grammar.loops)
        if jumps and loop and (added := self._after(loop, self._lifted(jumps[-1]), "move", 2)):
            yield together([put("move", clause, "", 2), added], self.text)

    # Adding.

    def _added(self, block: Node, statements: list[Node]) -> Iterator[Edit]:
        grammar, owner = self.grammar, block.parent
        assert owner
        is_function, is_loop = owner.type in grammar.functions, owner.type in grammar.loops
        if not (is_function or block.inside(grammar.functions)) and grammar.braces:
            return
        first = next((each for each in statements if each.type not in grammar.declarations), statements[-1])
        last = statements[-1]
        is_open = last.type not in _JUMPS

        def at_start(texts: Iterable[str], kind: str, rarity: float) -> Iterator[Edit]:
            for index, text in enumerate(texts):
                yield self._before(first, text, kind, rarity + index / 2)

        def at_end(texts: Iterable[str], kind: str, rarity: float) -> Iterator[Edit]:
            for index, text in enumerate(texts):
                add = self._after if is_open else self._before
                yield from filter(None, [add(last, text, kind, rarity + index / 2)])

        written, seen = grammar.statement.format, self.source.variables.seen_from(first)
        if is_function or is_loop:
            yield from at_start(self._resets_at(first, block), "reset", 1.5 if is_function else 3)
            yield from at_start(self._copies(self.guards, first, seen), "copy", 3)
        yield from at_end(self._resets_at(last, block), "reset", 1.5 if is_function else 5)
        visible = self.source.variables.seen_from(last).items()
        pointers = [name for name, each in visible if each.type.endswith("*") and each.scope is block]
        yield from at_end((written(grammar.releasing.format(name)) for name in pointers[:3]), "release", 4)
        if is_function:
            given = [name for name, variable in seen.items() if variable.is_parameter and name != "self"]
            guards = [guard.format(name) for guard in grammar.empty_guards for name in given]
            yield from at_start(guards, "guard", 1.5)
            yield from at_end(self._returns(owner, last) if is_open else (), "return", 2)
        elif is_open:
            jumps = ["break", "continue"] if block.inside(grammar.loops) and not is_loop else []
            jumps = ["break"] if block.type == "case_statement" else [*jumps, *["return"] * (not is_loop)]
            yield from at_end(map(written, jumps), "jump", 1 if block.type == "case_statement" else 2.5)
        for statement in statements:
            if statement.type in _JUMPS:
                continue
            seen = self._seen_after(statement)
            texts = [(text, 3) for text in self._counterparts(statement, seen)]
            texts += [(text, 6) for text in self._copies(self.actions, statement, seen)]
            if seen.keys() - self.source.variables.seen_from(statement).keys():
                texts += [(text, 4) for text in self._copies(self.guards, statement, seen)]
            for index, (text, rarity) in enumerate(texts):
                yield from filter(None, [self._after(statement, text, "copy", rarity + index / 2)])

    def _resets(self) -> Iterator[tuple[Node, str]]:
        """Whatever the program adds to or starts at a constant, and a statement that starts it anew."""
        grammar = self.grammar
        for node in self.source.nodes:
            if node.type == "update_expression" or (
                node.type in grammar.assignments and _operator(node) == "+="
            ):
                is_counter = node.parent is not None and node.parent.type in grammar.loops
                if node.parts and not is_counter and "[" not in node.parts[0].text:
                    target = node.parts[0]
                    yield target, grammar.statement.format(f"{target.text} = 0")
                    if grammar.emptying and any(each.type in grammar.strings for each in node.walk()):
                        yield target, grammar.statement.format(f'{target.text} = ""')
            elif node.type in grammar.assignments and re.fullmatch(
                r"[\w.]+ ?= ?(?:-?\d+|[Ff]alse|\[\])", node.text
            ):
                if node.parent and node.parent.type == "expression_statement":
                    yield node.parts[0], grammar.statement.format(node.text)
            elif node.type in grammar.calls and (filled := re.match(grammar.filling, node.text)):
                target = next(each for each in node.walk() if each.text == filled[1] or not each.children)
                yield target, grammar.statement.format(grammar.emptying.format(filled[1]))

    def _resets_at(self, place: Node, block: Node) -> list[str]:
        """First those whose variable the block uses."""
        seen = self.source.variables.seen_from(place)
        fitting = [(target, text) for target, text in self.resets if self.source.at(target, seen)]
        fitting.sort(key=lambda reset: reset[0].text not in block.text)
        return list(dict.fromkeys(text for _, text in fitting))[:MOST_OTHERS]

    def _copies(self, statements: Sequence[Node], place: Node, seen: Mapping[str, Variable]) -> list[str]:
        """The student's own statements that fit beside `place`, the most alike first."""
        around = set(re.findall(r"\w+", place.text))
        fitting = {
            text.replace("\n" + self._indentation(each), "\n"): len(around & set(re.findall(r"\w+", text)))
            for each in statements
            if each.parent is not place.parent
            for text in self.source.at(each, seen, renaming=statements is self.guards)
        }
        return sorted(fitting, key=lambda text: -fitting[text])[:3]

    def _counterparts(self, statement: Node, seen: Mapping[str, Variable]) -> list[str]:
        """What is taken from one variable is given to another, or what is done to one is done to its like."""
        if moved := re.fullmatch(r"(.+?) ?([-+])= ?(.+)", statement.text):
            changed = (each.parts[0] for each in self.source.of_type(self.grammar.assignments) if each.parts)
            others = _nearest((each for each in changed if self.source.at(each, seen)), statement)
            sign = "+" if moved[2] == "-" else "-"
            return [f"{other} {sign}= {moved[3]}" for other in others if other != moved[1]][:MOST_OTHERS]
        if not (filled := re.match(self.grammar.filling, statement.text)):
            return []
        collections = {each[1] for each in re.finditer(self.grammar.filling, self.text)}
        alike = [name for name in _by_likeness(filled[1], collections) if _likeness(name, filled[1]) > ALIKE]
        return [name + statement.text.removeprefix(filled[1]) for name in alike[:2]]

    def _returns(self, function: Node, last: Node) -> list[str]:
        declared = function.child("type")
        if declared and declared.text == "void":
            return []
        local = [name for name, each in self._seen_after(last).items() if each.scope.parent]
        values = (value.format(name) for value in self.grammar.returned for name in local[:4] or [""])
        fitting = (value for value in dict.fromkeys(values) if value and not value.startswith(" "))
        return [self.grammar.statement.format(f"return {value}") for value in fitting]

    def _seen_after(self, statement: Node) -> dict[str, Variable]:
        variables = self.source.variables
        bound = (variables.bound[node] for node in statement.walk() if node in variables.bound)
        new = {each.node.text: each for each in bound if each.scope.start < statement.start}
        return new | {name: each for name, each in variables.seen_from(statement).items() if name not in new}

    # Writing a statement in its place.

    def _indentation(self, node: Node) -> str:
        line = self.text[self.text.rfind("\n", 0, node.start) + 1 : node.start]
        return line[: len(line) - len(line.lstrip())]

    def _starts_line(self, node: Node) -> bool:
        return not self.text[self.text.rfind("\n", 0, node.start) + 1 : node.start].strip()

    def _lifted(self, node: Node) -> str:
        """Its text as if it were not indented."""
        return node.text.replace("\n" + self._indentation(node), "\n")

    def _beside(self, node: Node, text: str) -> tuple[str, str]:
        """What separates a new statement from `node`, and the statement indented like it."""
        spaces = self._indentation(node)
        if "\t" in spaces:
            text = text.replace("\n    ", "\n\t")
        gap = f"\n{spaces}" if self._starts_line(node) else " " if self.grammar.braces else "; "
        return gap, indent(text, spaces).lstrip()

    def _before(self, node: Node, text: str, kind: str, rarity: float) -> Edit:
        gap, new = self._beside(node, text)
        return Edit(kind, node.line, node.start, node.start, new + gap, rarity)

    def _after(self, node: Node, text: str, kind: str, rarity: float) -> Edit | None:
        if node.parent not in self.blocks:
            return None
        gap, new = self._beside(node, text)
        # A comment stays with its line.
        comment = re.compile(r"[ \t]*(?:#|//).*").match(self.text, node.end) if "\n" in gap else None
        end = comment.end() if comment else node.end
        return Edit(kind, node.last_line, end, end, gap + new, rarity)
