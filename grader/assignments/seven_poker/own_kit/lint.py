"""The mistakes in an adapter that show in its text, each with the line to mend or to add."""

import re
from collections import Counter
from collections.abc import Iterator

from grader.assignments.seven_poker.output.tokens import spellings_with
from grader.assignments.seven_poker.own_kit import adapter as terms
from grader.assignments.seven_poker.own_kit.adapter import (
    Adapter,
    built_in,
    constants,
    default_macros,
    functions,
    line_at,
    macros,
    unqualified,
)
from grader.languages.c_syntax import code_only, words
from grader.model.errors import did_you_mean
from reference.seven_poker.hands import Combination

_NAMING = (*terms.CLASSES, *terms.CONSTANTS, *terms.SEAT_MEMBERS, *terms.OTHER_MEMBERS)
_IN_ORDER = {"DG_SUITS": ("C", "H", "D", "S"), "DG_COMBINATIONS": tuple(each.label for each in Combination)}


def first_fault(adapter: Adapter, skeleton: str) -> str | None:
    """Each check relies on those before it."""
    checks = (_words, _lists, _names, _doubles, _constants, _hooks, _owed_calls)
    faults = (fault for check in checks for fault in check(adapter))
    return next(faults, None) or next(_steps(adapter, skeleton), None)


def _at(adapter: Adapter, macro: str) -> str:
    stated = adapter.stated.get(macro)
    return f"{adapter.file}:{stated.line}: `{macro}`" if stated else f"{adapter.file}: the default `{macro}`"


def _words(adapter: Adapter) -> Iterator[str]:
    definable, hooks = (*default_macros(), terms.CALLED_WHEN_DEAD), (*terms.HOOKS, terms.FORBIDDEN)
    code = code_only(adapter.text)
    if code.count("{") != code.count("}"):
        yield f"{adapter.file} has {code.count('{')} `{{` but {code.count('}')} `}}`"
    for match in re.finditer(r"\bDG_\w*", code):
        if match[0] not in (*definable, *hooks):
            fix = did_you_mean(match[0], (*definable, *hooks))
            yield f"{adapter.file}:{line_at(code, match.start())}: there is no `{match[0]}`; {fix}"
    for macro in macros(adapter.text):
        where = f"{adapter.file}:{macro.line}: `{macro.name}`"
        if macro.name in hooks:
            yield f"{where} is not for you to define; call it in the body of the course's function"
        elif macro.name in definable and macro.has_parameters:
            yield f"{where} takes no parameters; put a space after its name"
        elif macro.name in definable and macro != adapter.stated[macro.name]:
            yield f"{where} is defined again on line {adapter.stated[macro.name].line}; keep one"


def _lists(adapter: Adapter) -> Iterator[str]:
    for macro in _NAMING:
        names, ours = adapter.listed(macro), built_in().listed(macro)
        counts = (1, 2) if macro in terms.SEAT_MEMBERS else (len(ours),)
        if macro == "DG_TABLE_TEXT" and not names:
            continue
        if len(names) not in counts or not all(re.fullmatch(r"\w+(::\w+)*", name) for name in names):
            wanted = "one name" if len(ours) == 1 else f"{len(ours)} names between commas"
            yield f"{_at(adapter, macro)} must be {wanted}, the kit's for {', '.join(ours)}"


def _names(adapter: Adapter) -> Iterator[str]:
    lacking = {}
    for macro in _NAMING:
        absent = [name for name in adapter.listed(macro) if unqualified(name) not in adapter.declared]
        if absent and macro in adapter.stated:
            yield f"{_at(adapter, macro)} names `{absent[0]}`, which {adapter.header} does not have"
        elif absent:
            lacking[macro] = absent[0]
    for step in terms.STEPS:
        if not adapter.function(step) and step in adapter.stated:
            yield f"{_at(adapter, step)} calls no function that {adapter.header} declares"
        elif not adapter.function(step):
            lacking[step] = built_in().function(step)
    if lacking:
        pairs = ", ".join(f"`{name}` ({macro})" for macro, name in lacking.items())
        empty = "; leave DG_TABLE_TEXT empty if the kit has none" if "DG_TABLE_TEXT" in lacking else ""
        yield f"{adapter.header} has no {pairs}; #define in {adapter.file} what stands for each{empty}"


def _doubles(adapter: Adapter) -> Iterator[str]:
    for macro in (*terms.CONSTANTS, "DG_CARD_MEMBERS", "DG_CONDITION_MEMBERS"):
        for name, count in Counter(adapter.listed(macro)).items():
            if count > 1:
                yield f"{_at(adapter, macro)} names `{name}` twice"
    for side in (0, -1):
        roles: dict[str, str] = {}
        for macro in filter(adapter.listed, terms.SEAT_MEMBERS):
            name = adapter.listed(macro)[side]
            if roles.setdefault(name, macro) != macro:
                yield f"{_at(adapter, macro)} and `{roles[name]}` both name `{name}`"


def _constants(adapter: Adapter) -> Iterator[str]:
    spellings, values = spellings_with({}), constants(adapter.declarations)
    for macro, order in _IN_ORDER.items():
        places = {_letters(word): place for place, usual in enumerate(order) for word in spellings[usual]}
        owners: dict[int, str] = {}
        for place, name in enumerate(map(unqualified, adapter.listed(macro))):
            if places.get(_letters(name), place) != place:
                ours = ", ".join(built_in().listed(macro))
                yield f"{_at(adapter, macro)} has `{name}` out of place; list the weakest first: {ours}"
            if name in values and owners.setdefault(values[name], name) != name:
                yield f"{adapter.header} makes both `{owners[values[name]]}` and `{name}` {values[name]}"


def _letters(name: str) -> str:
    return re.sub("[ _]", "", name.lower())


def _hooks(adapter: Adapter) -> Iterator[str]:
    if not adapter.function("DG_DRAW_AI"):
        yield (
            f"{adapter.header} has no `draw_AI`; define in {adapter.file} the function that gives one AI "
            "a card, with `DG_DRAW_AI(that AI);` as its body"
        )
    for function in functions(adapter.text):
        for hook, given in re.findall(r"\b(DG_\w+_AI)\s*\(\s*(\w+)\s*\)", function.body):
            if re.search(rf"[\w>]\s*\b{given}\s*[,)]", function.head.partition("(")[2]):
                yield (
                    f"{adapter.file}:{function.line}: `{function.name}` takes `{given}` by value, so it is "
                    f"never the AIs at the table; write `{hook}()`"
                )


def _owed_calls(adapter: Adapter) -> Iterator[str]:
    allowed = {
        terms.STUDENT_CALLS: [adapter.function(f"{step}_AI") for step in terms.MAY_OWE],
        terms.CALLED_WHEN_DEAD: [adapter.function(step) for step in terms.REPEATED_STEPS],
    }
    for macro, names in allowed.items():
        for name in adapter.listed(macro):
            if not name or name not in names:
                choices = ", ".join(filter(None, names)) or "none that this kit has"
                yield f"{_at(adapter, macro)} names `{name}`; it may list only: {choices}"


def _steps(adapter: Adapter, skeleton: str) -> Iterator[str]:
    owners: dict[str, str] = {}
    for step in terms.STEPS:
        name = adapter.function(step)
        if owners.setdefault(adapter.macros[step].value, step) != step:
            yield f"{_at(adapter, step)} and `{owners[adapter.macros[step].value]}` both call `{name}`"
        if name not in words(skeleton):
            yield f"{_at(adapter, step)} calls `{name}`, which the skeleton does not define"
