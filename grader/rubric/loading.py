"""Turns a rubric's name or file into a `Rubric`, or says which line is wrong and how to fix it."""

import codecs
import itertools
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from grader.formats.text import DEFAULT_ENCODINGS
from grader.formats.yaml_files import Node, read_yaml
from grader.judging.assignment import Assignment, RulesError
from grader.languages.registry import BuildBlock, standards_of
from grader.model.errors import UsageError, cause_of, did_you_mean
from grader.model.messages import msg
from grader.model.result import BUILD_ITEM
from grader.resources import DATA
from grader.rubric.decks import decks_at
from grader.rubric.discovery import assignment_class, is_path
from grader.rubric.rubric import REPAIRS, TOURNAMENT_ITEM, Hidden, Rubric, RubricItem, plain
from grader.rubric.schema import DROP, WrittenRubric

MOST_READINGS = 32
BUILT_IN_RUBRICS = DATA / "rubrics"
# Left empty, these switch off what is inherited. Any other empty key just has its lines commented out.
_SWITCHABLE = ("late", "model", "id_pattern", "locale")


def load_rubric(name_or_path: str | Path, *, public: bool = False) -> Rubric:
    """With `public`, as a student has it: the hidden cases and the model are neither read nor needed."""
    name = str(name_or_path)
    path = _find_rubric(name)
    root = _read_extended(path)
    if public:
        root = root.without("hidden", "model")
    written = root.convert(WrittenRubric)
    _check_values(written, root)

    stated = root.at("assignment")
    assignment_name = written.assignment
    if is_path(assignment_name):
        assignment_name = str(stated.convert(Path))
    with _blaming(stated):
        kind = assignment_class(assignment_name)
    rules_node = root.get("rules") or replace(stated, value={})
    rules = rules_node.convert(kind.rules_type)
    with _blaming(rules_node):
        assignment = kind(rules)
        missing = [file for file in assignment.course_files() if not file.exists()]
    if missing:
        raise next(_naming(missing[0], rules_node), rules_node).error(
            msg("there is no file {missing}; a path starts from the rubric's folder", missing=str(missing[0]))
        )

    languages = _languages(written, root, assignment)
    _check_standard(written, root, languages)
    with _blaming(rules_node):
        model = written.model or assignment.model_in(languages)
    rubric = Rubric(
        source=name if name in built_in_rubrics() else str(path.resolve()),
        title=written.title or path.stem,
        assignment=assignment_name,
        items=_items(written, root.at("items"), assignment),
        partial_credit=written.partial_credit,
        hints=written.hints,
        rules=plain(rules),
        open_rules=_open_rules(root.get("open_rules"), rules_node, kind.rules_type),
        build=written.build,
        limits=written.limits,
        languages=languages,
        decks=tuple(map(str, written.decks)),
        hidden=Hidden(written.hidden.seed, tuple(map(str, written.hidden.decks))),
        late=written.late,
        penalties=written.penalties,
        encodings=_encodings(written.encodings, root),
        id_pattern=written.id_pattern,
        locale=written.locale,
        model=str(model) if model else None,
        tournament=written.tournament,
    )
    with _blaming(root):
        rubric.load_assignment().validate()
    # As it reads back when stored, so that a default of 60 and a stated 60.0 have one hash.
    return msgspec.convert(plain(rubric.public() if public else rubric), Rubric)


def built_in_rubrics() -> dict[str, Path]:
    return {file.stem: file for file in sorted(BUILT_IN_RUBRICS.glob("*.yaml"))}


def _find_rubric(name: str, beside: Path = Path()) -> Path:
    path = built_in_rubrics().get(name) or beside / os.path.expanduser(name)
    if path.exists():
        return path
    if "/" in name or path.suffix:
        raise UsageError(msg("there is no rubric file {path}", path=str(path)))
    raise UsageError(
        msg(
            "there is no built-in rubric `{name}`; {hint}",
            name=name,
            hint=did_you_mean(name, built_in_rubrics()),
        )
    )


def _read_extended(path: Path, extenders: tuple[Path, ...] = ()) -> Node:
    """The file merged over those that it extends, with the file and line of every value."""
    own = read_yaml(path)
    if (named := own.get("encodings")) and not named.is_empty():
        own = read_yaml(path, _encodings(named.convert(tuple[str, ...]), own))
    if own.get("format") is None:
        raise own.error(msg("`format` is missing; start the file with `format: 1`"))
    own = own.without(
        *(key for key, node in own.entries().items() if node.is_empty() and key not in _SWITCHABLE)
    )
    base = _extended_by(own, (*extenders, path.resolve()))
    merged = own.over(base)
    merged = _with(merged, "items", _merged_items(own, base))
    merged = _with(merged, "decks", _joined(base.get("decks"), own.get("decks")))
    # Stating a ruling settles one that was open.
    if (opened := merged.get("open_rules")) and (stated := own.get("rules")):
        settled = stated.entries().keys() - _entries(own, "open_rules").keys()
        merged = _with(merged, "open_rules", opened.without(*settled))
    return merged


def _extended_by(own: Node, extenders: tuple[Path, ...]) -> Node:
    if (extends := own.get("extends")) is None:
        return replace(own, value={})
    name = extends.convert(str)
    try:
        path = _find_rubric(name, Path(own.file).parent)
    except UsageError as error:
        raise extends.error(cause_of(error)) from None
    if path.resolve() in extenders:
        raise extends.error(
            msg("the rubrics extend each other in a circle; {name} can't be extended here", name=path.name)
        )
    return _read_extended(path, extenders)


def _merged_items(own: Node, base: Node) -> Node | None:
    items = dict(_entries(base, "items"))
    for name, stated in _entries(own, "items").items():
        if stated.value == DROP:
            if items.pop(name, None) is None:
                raise stated.error(
                    msg(
                        "there is no item `{name}` to drop; {hint}", name=name, hint=did_you_mean(name, items)
                    )
                )
            continue
        # Bare points change the points alone, and a manual item stays manual.
        spelt_out = stated if isinstance(stated.value, dict) else replace(stated, value={"points": stated})
        items[name] = spelt_out.over(items.get(name, spelt_out))
    block = own.get("items") or base.get("items")
    return block and replace(block, value=items)


def _joined(first: Node | None, second: Node | None) -> Node | None:
    if first and second and isinstance(first.value, list) and isinstance(second.value, list):
        return replace(second, value=first.value + second.value)
    return second or first


def _entries(node: Node, key: str) -> dict[str, Node]:
    block = node.get(key)
    return block.entries() if block else {}


def _with(node: Node, key: str, child: Node | None) -> Node:
    return replace(node, value={**node.entries(), key: child}) if child else node


def _check_values(written: WrittenRubric, root: Node) -> None:
    for name, limit in msgspec.structs.asdict(written.limits).items():
        if limit is not None and limit <= 0:
            raise root.at("limits", name).error(msg("`{name}` must be more than 0", name=name))
    for keys, paths in ((("decks",), written.decks), (("hidden", "decks"), written.hidden.decks)):
        for index, path in enumerate(paths):
            with _blaming(root.at(*keys, index)):
                decks_at(path)
    for code in written.penalties:
        if code not in REPAIRS:
            raise root.at("penalties", code).error(
                msg("no repair is called `{code}`; {hint}", code=code, hint=did_you_mean(code, REPAIRS))
            )
    if written.model and not written.model.exists():
        raise root.at("model").error(
            msg("there is no {model}; a path starts from the rubric's folder", model=str(written.model))
        )
    try:
        if written.id_pattern is not None and re.fullmatch(written.id_pattern, ""):
            raise re.error("it matches no text at all")
    except re.error as error:
        raise root.at("id_pattern").error(
            msg("not a pattern for ids ({error}); write one like '\\d{{10}}'", error=cause_of(error))
        ) from None


def _items(written: WrittenRubric, node: Node, assignment: Assignment[Any, Any]) -> dict[str, RubricItem]:
    items = {name: item for name, item in written.items.items() if isinstance(item, RubricItem)}
    judged = [BUILD_ITEM, *assignment.items()]
    for name, item in items.items():
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", name):
            raise node.at(name).error(
                msg("`{name}` is not an item id; write one like `comments.readable`", name=name)
            )
        if not item.manual and name not in judged:
            fix = did_you_mean(name, judged)
            raise node.at(name).error(
                msg(
                    "nothing judges `{name}` (a person marks one with `manual: true`); {fix}",
                    name=name,
                    fix=fix,
                )
            )
    if all(item.manual for item in items.values()):
        raise node.error(
            msg("no item is automatic; give points to some of {judged}", judged=", ".join(judged))
        )
    if written.tournament.points:
        items[TOURNAMENT_ITEM] = RubricItem(written.tournament.points, manual=True)
    return items


def _open_rules(node: Node | None, rules: Node, rules_type: type[object]) -> dict[str, tuple[object, ...]]:
    if node is None:
        return {}
    choices: dict[str, list[Node]] = {}
    for name, readings in node.entries().items():
        if not isinstance(readings.value, list) or len(readings.value) < 2:
            raise readings.error(
                msg("list at least two readings of `{name}`, or settle it under `rules`", name=name)
            )
        choices[name] = readings.value
    if (count := math.prod(map(len, choices.values()))) > MOST_READINGS:
        raise node.error(
            msg(
                "these make {count} readings, and each is run; keep to {limit}",
                count=count,
                limit=MOST_READINGS,
            )
        )
    opened: dict[str, list[object]] = {name: [] for name in choices}
    for choice in itertools.product(*choices.values()):
        reading = replace(node, value=dict(zip(choices, choice, strict=True)))
        settled = reading.over(rules).convert(rules_type)
        for name, values in opened.items():
            if (value := plain(getattr(settled, name))) not in values:
                values.append(value)
    return {name: tuple(values) for name, values in opened.items()}


def _languages(written: WrittenRubric, root: Node, assignment: Assignment[Any, Any]) -> tuple[str, ...]:
    offered = assignment.files()
    for index, name in enumerate(written.languages):
        if name not in offered:
            problem = msg(
                "the assignment has no kit in `{name}`; {hint}", name=name, hint=did_you_mean(name, offered)
            )
            raise root.at("languages", index).error(problem)
    return tuple(dict.fromkeys(written.languages or offered))


def _check_standard(written: WrittenRubric, root: Node, languages: tuple[str, ...]) -> None:
    """One of C's would do nothing for C++, and the other way round."""
    known = [standard for name in languages for standard in standards_of(name)]
    stated, usual = (getattr(each, "standard", None) for each in (written.build, BuildBlock()))
    if known and stated not in (*known, usual):
        raise root.at("build", "standard").error(
            msg(
                "`{standard}` is for no language that students may use; choose from {known}",
                standard=str(stated),
                known=", ".join(known),
            )
        )


def _encodings(written: tuple[str, ...], root: Node) -> tuple[str, ...]:
    if written == DEFAULT_ENCODINGS:
        return written
    from charset_normalizer.constant import IANA_SUPPORTED

    names = []
    for index, name in enumerate(written):
        try:
            names.append(codecs.lookup(name).name.replace("-", "_"))
        except LookupError:
            names.append(name)
        if names[-1] not in IANA_SUPPORTED:
            raise root.at("encodings", index).error(
                msg(
                    "`{name}` is not an encoding that can be detected; write one like cp949 or cp1251",
                    name=name,
                )
            )
    return tuple(dict.fromkeys(names))


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except RulesError as error:
        raise node.at(*error.keys).error(error.message) from error
    except (UsageError, ValueError, OSError) as error:
        raise node.error(cause_of(error)) from error


def _naming(path: Path, node: Node) -> Iterator[Node]:
    if isinstance(node.value, str):
        if node.value.strip() and "\0" not in node.value and node.convert(Path) == path:
            yield node
        return
    for child in node.value if isinstance(node.value, list) else node.value.values():
        yield from _naming(path, child)
