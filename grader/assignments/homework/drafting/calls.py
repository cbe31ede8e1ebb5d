"""The calls of a first rubric of functions: the model's doctests, or else guesses from its parameters."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from grader.assignments.homework.drafting.checks import Checks
from grader.assignments.homework.drafting.folder import CourseFolder
from grader.languages.grammar import Grammar, Node
from grader.languages.registry import LANGUAGES

Parameter = tuple[str, str]  # its name, and its type if that is written
VARIANTS = 3
_CONSTRUCTORS = ("__init__", "constructor")
# The first kind that a parameter's type, or else its name, fits. Each has three values.
_SAMPLES: tuple[tuple[str, str, tuple[object, ...]], ...] = (
    (
        r"(?i)(?:list|vector|sequence|tuple)\W+(?:std::)?str|String\[",
        r"words|names|lines|strings",
        (["pear", "fig"], ["a", "b", "a"], ["one"]),
    ),
    (r"(?i)\bstr|char\s*(?:\*|\[)", r"s|t|text|word|name|string|line|sentence", ("level", "two words", "a")),
    (
        r"(?i)list|vector|sequence|tuple|iterable|\[|\*",
        r"\w\w+s|xs|lst|list|seq|arr|array|data",
        ([1, 2, 5], [2, 2, 7, 9], [4]),
    ),
    (r"bool", r"flag|is_\w+", (True, False, True)),
    (r"char", r"ch|char|letter", ("a", "z", "e")),
    (r"float|double", r"(?!)", (1.5, 4.0, 0.25)),
    (r"", r".*", (3, 7, 1)),
)


@dataclass(frozen=True)
class _Function:
    name: str
    owner: str  # the class, for a method of its objects
    parameters: list[Parameter]
    returns: bool

    def call(self, variant: int) -> str:
        return f"{self.name}({', '.join(map(repr, _arguments(self.parameters, variant)))})"


def from_functions(course: CourseFolder) -> Checks:
    """One check for each function, and one for each class."""
    grammar = LANGUAGES[course.language].syntax.grammar if course.language else None
    trees = [grammar.parse(text) for text in course.sources.values()] if grammar else []
    checks: Checks = {}
    methods = defaultdict(list)
    for function in _offered(trees, grammar, course.language or "") if grammar else ():
        if function.owner:
            methods[function.owner].append(function)
            continue
        shown = re.findall(rf"(?m)^\s*>>> ({function.name}\(.*\))\s*$", "\n".join(course.sources.values()))
        guessed = (_of_function(function, variant) for variant in range(VARIANTS))
        checks.setdefault(function.name, {"calls": list(dict.fromkeys(shown or guessed))})
    for owner, own in methods.items():
        if any(method.returns for method in own):
            checks[owner] = {"calls": list(dict.fromkeys(_of_class(owner, own, n) for n in range(VARIANTS)))}
    return checks


def _of_function(function: _Function, variant: int) -> str:
    """One that returns nothing is taken to change its first list or text."""
    values = _arguments(function.parameters, variant)
    at = next((at for at, value in enumerate(values) if isinstance(value, list | str)), None)
    if function.returns or at is None:
        return function.call(variant)
    name = function.parameters[at][0]
    listed = ", ".join(name if index == at else repr(value) for index, value in enumerate(values))
    return f"{name} = {values[at]!r}; {function.name}({listed}); {name}"


def _of_class(owner: str, methods: Sequence[_Function], variant: int) -> str:
    """The methods that take arguments come first, and twice, so that the others have something to work on."""
    made = next((each for each in methods if each.name in (owner, *_CONSTRUCTORS)), None)
    others = [each for each in methods if each.name not in (owner, *_CONSTRUCTORS)]
    calls = [each.call(variant + turn) for each in others if each.parameters for turn in range(2)]
    calls += [each.call(0) for each in sorted(others, key=lambda each: each.returns) if not each.parameters]
    start = _Function(owner, "", made.parameters if made else [], True).call(variant)
    return "; ".join([f"it = {start}", *(f"it.{call}" for call in calls)])


def _offered(trees: Sequence[Node], grammar: Grammar, language: str) -> Iterator[_Function]:
    """Not the model's helpers."""
    nodes = [node for tree in trees for node in tree.walk()]
    private = {name for node in nodes if node.type == "field_declaration_list" for name in _private(node)}
    for node in (each for each in nodes if each.type in grammar.functions):
        named = node.parent.child("name") if node.parent and node.role == "value" else None
        name, body = named.text if named else grammar.function_name(node), node.child("body")
        head = node.source[node.start : body.start] if body else ""
        around = (each for each in node.ancestors() if re.match("(class|struct)_(?!body)", each.type))
        owners = re.findall(rf"(\w+)::{re.escape(name)}\s*\(", head)
        owners += [it.text for each in around if (it := each.child("name"))]
        is_static = bool(re.search(r"\bstatic\b", head))
        is_hidden = (name.startswith("_") and name not in _CONSTRUCTORS) or re.search(r"\bprivate\b|~", head)
        is_plain = name.isidentifier() and name != "main" and not node.inside(grammar.functions)
        is_marked = node.parent and node.parent.type == "decorated_definition" and owners
        if not (body and is_plain) or is_hidden or is_marked or (owners and name in private):
            continue
        if is_static and language != "java":
            continue
        returns = body.type not in grammar.blocks or any(
            each.type == "return_statement" and each.parts for each in body.walk()
        )
        if kind := node.child("type"):
            returns = kind.text != "void" or "*" in head.partition("(")[0]
        listed = next((each for each in node.walk() if each.role in ("parameters", "parameter")), None)
        parameters = [_parameter(each) for each in (listed.parts or [listed] if listed else ())]
        required = [each for each in parameters if each and each[0] not in ("self", "void")]
        yield _Function(name, "" if is_static or not owners else owners[0], required, returns)


def _private(members: Node) -> Iterator[str]:
    """The names of a C++ class's private methods."""
    is_public = bool(members.parent and members.parent.type == "struct_specifier")
    for member in members.parts:
        if member.type == "access_specifier":
            is_public = member.text.startswith("public")
        elif not is_public:
            yield from re.findall(r"(\w+)\s*\(", member.text)[:1]


def _parameter(node: Node) -> Parameter | None:
    """None for one that a call can leave out."""
    if "=" in node.text or node.text.startswith(("*", "...")):
        return None
    found = re.fullmatch(r"(?s)(\w+)\s*:(?!:)(.*)", node.text)
    if found:
        return found[1], found[2]
    found = re.fullmatch(r"(?s)(.*?)(\w+)\s*(\[.*\])?", node.text)
    return (found[2], found[1] + (found[3] or "")) if found else None


def _arguments(parameters: list[Parameter], variant: int) -> list[object]:
    values: list[object] = []
    for position, (name, kind) in enumerate(parameters):
        samples = next(
            samples
            for types, names, samples in _SAMPLES
            if (re.search(types, kind) if kind.strip() else re.fullmatch(names, name))
        )
        value = samples[(variant + position) % 3]
        before = values[-1] if values else None
        is_length = isinstance(before, list) and re.search(r"[*\[]", parameters[position - 1][1])
        counts = re.fullmatch("n|len|length|size|count", name)
        values.append(len(before) if is_length and counts and isinstance(before, list) else value)
    return values
