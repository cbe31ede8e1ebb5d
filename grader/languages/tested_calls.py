"""The calls that a unit test makes of the work, written as in Python, as homework of functions has them."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping

from grader.languages.grammar import Grammar, Node

_TEXT = r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_TYPE = r"[\w:]+(?:<[^=;(){}]*>)?"
# What C, C++ and Java write otherwise. Whatever is left that Python can't read is not used.
_AS_IN_PYTHON = (
    (r"\b(?:List\.of|Arrays\.asList)\(([^()]*)\)", r"[\1]"),
    (rf"(?:new {_TYPE}(?:\[\])+ *|[\w:]+<[^=;(){{}}]*> *)?\{{", "["),
    (r"\}", "]"),
    (r"\bnew |<[\w:, ]*>(?=\()|\w+::", ""),
    (r"->", "."),
    (r"(?<![\w.])([0-9.]+)[fFdDuUlL]+\b", r"\1"),
    (r"\btrue\b", "True"),
    (r"\bfalse\b", "False"),
    (r"\b(?:null|nullptr|NULL)\b", "None"),
)
_SET = re.compile(r"(?s)[^=(){}]*?(?P<name>\w+)(?:\[\w*\])*\s*=(?!=)\s*(?P<value>.+?);?")
_MADE = re.compile(rf"(?s)(?:\w+ )*?(?P<type>{_TYPE})\s+(?P<name>\w+)\s*(?P<given>\(.*\)|\{{.*\}})?;")
_STATEMENTS = ("declaration", "assignment", "assignment_expression")  # how their types end


class CallsOfTests:
    def __init__(self, text: str, grammar: Grammar, work: Mapping[str, str]) -> None:
        """`text` is a file of tests, and `work` holds what they test, with its headers."""
        self._grammar, self._root = grammar, grammar.parse(text)
        nodes = [node for source in work.values() for node in grammar.parse(source).walk()]
        self.functions = {grammar.function_name(node) for node in nodes if node.type in grammar.functions}
        self.classes = set(re.findall(r"\b(?:class|struct|record) +(\w+)", "\n".join(work.values())))
        modules = () if grammar.braces else (re.escape(name.partition(".")[0]) for name in work)
        self._prefix = rf"(?<![\w.])(?:{'|'.join(('self', 'this', *modules))})\."

    def steps(self, start: int, end: int, given: Collection[str] = ()) -> list[str]:
        """Of the test between these offsets. `given` are steps that set its parameters."""
        steps, used = list(given), self._root.source[start:end]
        # A fixture makes the objects that a test uses and does not make.
        outside = [node for node in self._root.walk() if not start <= node.start < end]
        made = {step.partition(" = ")[0]: step for node in reversed(outside) if (step := self._setting(node))}
        inside = list(self._steps_in(start, end))
        for name, step in made.items():
            is_own = any(each.startswith(f"{name} = ") for each in (*given, *inside))
            if not is_own and re.search(rf"\b{re.escape(name)}(?:\.|->)", used):
                steps.append(step)
        kept: list[str] = []
        for step in (*steps, *inside):
            if _names(step) <= {*self.functions, *self.classes, *(each.partition(" = ")[0] for each in kept)}:
                kept.append(step)
        return kept

    def _steps_in(self, start: int, end: int) -> Iterator[str]:
        for node in self._root.walk():
            if start <= node.start and node.end <= end and (step := self._setting(node) or self._call(node)):
                start = node.end
                yield step

    def _call(self, node: Node) -> str | None:
        if node.type not in self._grammar.calls or not (text := self._python(node.text)):
            return None
        called = getattr(ast.parse(text, mode="eval").body, "func", None)
        return text if (getattr(called, "id", "") or getattr(called, "attr", "")) in self.functions else None

    def _setting(self, node: Node) -> str | None:
        if not node.type.endswith(_STATEMENTS):
            return None
        name = value = None
        if found := _SET.fullmatch(node.text):
            name, value = found["name"], found["value"]
        elif found := _MADE.fullmatch(node.text):
            name, given = found["name"], found["given"] or "()"
            kind = re.sub(r"<.*|\w+::", "", found["type"])
            value = f"{kind}({given[1:-1]})" if kind in self.classes else given if given[0] == "{" else None
        return f"{name} = {text}" if value and (text := self._python(value)) else None

    def _python(self, code: str) -> str | None:
        """An expression on one line, or None."""
        texts = iter(re.findall(_TEXT, code))
        code = re.sub(_TEXT, "\0", code)
        for pattern, replacement in (*(_AS_IN_PYTHON if self._grammar.braces else ()), (self._prefix, "")):
            code = re.sub(pattern, replacement, code)
        try:
            return ast.unparse(ast.parse(re.sub("\0", lambda _: next(texts, ""), code).strip(), mode="eval"))
        except (SyntaxError, ValueError):
            return None


def _names(step: str) -> set[str]:
    nodes = ast.walk(ast.parse(step))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
