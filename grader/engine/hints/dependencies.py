"""What each line of a submission reads, writes and is guarded by. It goes by names, and knows no types."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, pairwise

from grader.judging.reruns import PRINTED
from grader.languages.grammar import Grammar, Node
from grader.languages.probes import is_statement
from grader.model.findings import Place

DECAY = 0.75  # of suspicion, from a line to one that it depends on
_NAMES = ("identifier", "field_identifier")
_EXITS = ("return_statement", "break_statement", "continue_statement")
_BRANCHES = ("if_statement", "elif_clause", "switch_statement")
_MACROS = ("preproc_def", "preproc_function_def")


@dataclass(eq=False)
class Line:
    """A local's name is `function/name`, and what a function gives or changes is `function()`."""

    place: Place
    text: str
    function: str
    statement: Node | None  # the innermost in which it begins
    tokens: list[Node] = field(default_factory=list)
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    guards: set[Place] = field(default_factory=set)  # the lines that decide whether it runs
    types: set[str] = field(default_factory=set)  # of the nodes that begin on it

    def may_change(self, name: str) -> bool:
        """By writing or calling it, or by handing it to a function or a reference."""
        if name in self.writes or f"{name}()" in self.reads:
            return True
        hands_on = any(each.endswith("()") for each in self.reads) or any("/" in each for each in self.writes)
        return name in self.reads and hands_on and PRINTED not in self.writes


class Dependencies:
    def __init__(self, trees: Mapping[str, Node], grammar: Grammar) -> None:
        self.grammar = grammar
        self.lines: dict[Place, Line] = {}
        self.functions = {
            node: grammar.function_name(node)
            for root in trees.values()
            for node in root.walk()
            if node.type in grammar.functions and not (grammar.braces and self._owner(node))
        }
        self._parameters = {name: set(_parameters(node)) for node, name in self.functions.items()}
        self._locals = {
            name: {*self._declared(node), *_parameters(node)} for node, name in self.functions.items()
        }
        for file, root in trees.items():
            self._read(file, root)
        self.writers: dict[str, list[Line]] = defaultdict(list)
        for line in self.lines.values():
            for name in line.writes:
                self.writers[name].append(line)

    def spread(self, seeds: Mapping[Place, float], ran: Mapping[Place, float]) -> dict[Place, float]:
        """Suspicion, passed back to the lines that `ran`. A name with many writers passes less to each."""
        reached: dict[Place, float] = {}
        waiting = [(-value, place.file, place.line) for place, value in seeds.items() if value > 0]
        heapq.heapify(waiting)
        while waiting:
            negated, file, number = heapq.heappop(waiting)
            if (place := Place(file, number)) in reached or place not in self.lines:
                continue
            reached[place], line = -negated, self.lines[place]
            writers = ([each.place for each in self.writers.get(name, ())] for name in line.reads)
            for sources in (line.guards, *writers):
                run = [each for each in sources if ran.get(each)]
                for each in (each for each in run if each not in reached):
                    passed = negated * DECAY * ran[each] / len(run) ** 0.25
                    heapq.heappush(waiting, (passed, each.file, each.line))
        return reached

    def _owner(self, node: Node) -> Node | None:
        """The outermost function, as an inner one shares its names."""
        return next((each for each in [*node.ancestors()][::-1] if each.type in self.grammar.functions), None)

    def _declared(self, function: Node) -> Iterator[str]:
        for node in function.walk():
            if node.type == "identifier" and node.parent and node.parent.type != "function_declarator":
                assigned = not self.grammar.braces and "left" in (node.role, node.parent.role)
                in_place = node.parent.type not in (*self.grammar.members, *self.grammar.subscripts)
                if (
                    node.role == "declarator"
                    or node.parent.type == "reference_declarator"
                    or (assigned and in_place)
                ):
                    yield node.text

    def _read(self, file: str, root: Node) -> None:
        texts = root.source.split("\n")
        for token in root.walk():
            if token.children or token is root or not re.search(r"\w|[^\s{}();:,]", token.text):
                continue
            holders = [token, *token.ancestors()]
            if token.text == "else" or any(each.type in self.grammar.ignored for each in holders):
                continue
            function = self.functions.get(self._owner(token) or root, "")
            place = Place(file, token.line)
            if place not in self.lines:
                statement = next(filter(is_statement, holders), None)
                self.lines[place] = Line(place, texts[token.line - 1], function, statement)
            line = self.lines[place]
            line.tokens.append(token)
            line.types.update(each.type for each in holders if each.line == token.line)
            line.guards.update(
                Place(file, number) for number in self._guards(holders) if number != token.line
            )
            if token.type in _NAMES:
                line.reads.add(self._key(token, function))
            elif token.type == "preproc_arg":
                line.reads.update(word + end for word in re.findall(r"\w+", token.text) for end in ("", "()"))
        for node in root.walk():
            function = self.functions.get(self._owner(node) or root, "")
            if written := set(self._written(node, function)):
                if any("/" not in name or self._is_parameter(name, function) for name in written - {PRINTED}):
                    written |= {f"{function}()"} if self._has_effect(node, written, function) else set()
                whole = node.type not in self.grammar.loops and node.type not in self.grammar.functions
                for number in range(node.line, node.last_line + 1 if whole else node.line + 1):
                    if Place(file, number) in self.lines:
                        self.lines[Place(file, number)].writes |= written

    def _is_parameter(self, name: str, function: str) -> bool:
        owner, _, bare = name.rpartition("/")
        return owner == function and bare in self._parameters.get(function, ())

    def _has_effect(self, node: Node, written: set[str], function: str) -> bool:
        """Whether it changes something of the caller's, and not just a member of a local."""
        own = [name for name in written if name.startswith(f"{function}/")]
        is_argument = node.type in self.grammar.calls and all("/" in name for name in written) and not own
        return not is_argument and all(self._is_parameter(name, function) for name in own)

    def _key(self, name: Node, function: str) -> str:
        parent = name.parent
        is_member = bool(parent and parent.type in self.grammar.members and parent.parts[-1] is name)
        callee = parent if is_member and parent else name
        if callee.role == "function":
            return f"{name.text}()"
        return (
            f"{function}/{name.text}"
            if not is_member and name.text in self._locals.get(function, ())
            else name.text
        )

    def _guards(self, holders: list[Node]) -> Iterator[int]:
        """The nearest loop or branch around it, and the nearest earlier branch that jumps past it."""
        for inner, outer in pairwise(holders):
            if outer in self.functions:
                return
            if outer.type in self.grammar.blocks or outer.type == "if_statement":
                earlier = outer.children[: outer.children.index(inner)]
                jumps = (each for each in reversed(earlier) if each.type == "elif_clause" or _jumps(each))
                yield from (each.line for each in islice(jumps, 1))
            # A loop that a macro begins is parsed as a function.
            if (
                outer.type in (*self.grammar.loops, *self.grammar.functions, *_BRANCHES)
                and inner.line > outer.line
            ):
                yield outer.line
                return

    def _written(self, node: Node, function: str) -> Iterator[str]:
        grammar = self.grammar
        if node.type in ("return_statement", "yield"):
            yield f"{function}()"
        elif node in self.functions:
            yield from (f"{self.functions[node]}/{name}" for name in _parameters(node))
        elif node.type in _MACROS and (name := node.child("name")):
            yield from (name.text, f"{name.text}()")
        elif node.type in grammar.assignments or node.type in ("for_statement", "update_expression"):
            yield from self._path(node.child("left") or node.child("argument"), function)
        elif node.type in ("declaration", "field_declaration", "for_range_loop"):
            for declarator in (each for each in node.children if each.role == "declarator"):
                if name := next((each for each in declarator.walk() if each.type in _NAMES), None):
                    yield self._key(name, function)
        elif node.type in grammar.calls:
            yield from self._changed_by(node, function)
        elif node.type == "expression_statement":
            if any(each.text in grammar.printers for each in node.walk() if each.type in _NAMES):
                yield from (PRINTED, f"{function}()")
            for each in (each for each in node.walk() if each.type == ">>" and "cin" in node.text):
                yield from self._path(each.parent.child("right") if each.parent else None, function)

    def _changed_by(self, call: Node, function: str) -> Iterator[str]:
        callee, arguments = call.child("function"), call.child("arguments")
        if not (callee and arguments):
            return
        name = re.split(r"\W", callee.text)[-1]
        yield from (f"{name}/{parameter}" for parameter in self._parameters.get(name, ()))
        for_effect = bool(call.parent and call.parent.type == "expression_statement")
        if callee.type in self.grammar.members and (for_effect or name.startswith("pop")):
            yield from self._path(callee.parts[0], function)
        elif for_effect and name not in self.grammar.printers:
            for argument in arguments.parts:
                yield from self._path(argument, function)

    def _path(self, target: Node | None, function: str) -> Iterator[str]:
        """The names that `a.b[i].c` changes. A parameter is not changed by a change to its members."""
        if target is None:
            return
        if target.type in _NAMES:
            yield self._key(target, function)
        elif target.type in self.grammar.members:
            names = [*self._path(target.parts[0], function), self._key(target.parts[-1], function)]
            yield from (
                name for name in names if not (self._is_parameter(name, function) or name.endswith("()"))
            )
        elif target.type in self.grammar.subscripts or target.type in self.grammar.calls:
            yield from self._path(target.parts[0], function)
        elif target.type not in self.grammar.operations:
            for part in target.parts:
                yield from self._path(part, function)


def _parameters(function: Node) -> Iterator[str]:
    listed = next((each for each in function.walk() if each.role == "parameters"), None)
    return (each.text for each in (listed.walk() if listed else ()) if each.type == "identifier")


def _jumps(node: Node) -> bool:
    is_branch = node.type in _BRANCHES or node.type.startswith(("for", "while"))
    return is_branch and any(each.type in _EXITS for each in node.walk())
