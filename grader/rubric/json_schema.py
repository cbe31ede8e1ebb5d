"""The JSON Schema of a rubric file, for editors. `make schema` writes it to `rubrics/`."""

import json
from pathlib import Path
from typing import Any

import msgspec

from grader.rubric.discovery import assignment_class, built_in_assignments
from grader.rubric.loading import BUILT_IN_RUBRICS
from grader.rubric.schema import WrittenRubric

SCHEMA_FILE = BUILT_IN_RUBRICS / "rubric.schema.json"


def json_schema() -> str:
    rules_types = {name: assignment_class(name).rules_type for name in built_in_assignments()}
    (_, *rules), definitions = msgspec.json.schema_components(
        [WrittenRubric, *rules_types.values()], schema_hook=_custom_schema
    )
    rubric = definitions.pop(WrittenRubric.__name__) | {"title": "deckgrader rubric"}
    # What is inherited need not be stated again.
    for block in (rubric, definitions["RubricItem"], definitions["LatePolicy"]):
        block["required"] = ["format"] if block is rubric else []
    rubric["anyOf"] = [{"required": ["extends"]}, {"required": ["assignment", "items"]}]
    cases = [_rulings_of(name, each, definitions) for name, each in zip(rules_types, rules, strict=True)]
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **rubric}
    schema |= {"allOf": cases} if cases else {}
    return json.dumps({**schema, "$defs": definitions}, indent=1, ensure_ascii=False, default=str) + "\n"


def _rulings_of(assignment: str, reference: dict[str, str], definitions: dict[str, Any]) -> dict[str, Any]:
    rules = definitions[reference["$ref"].rpartition("/")[2]]
    rules |= {"required": [], "additionalProperties": False}
    named = [
        {"properties": {key: {"const": assignment}}, "required": [key]} for key in ("extends", "assignment")
    ]
    readings = {
        name: {"type": "array", "minItems": 2, "items": {"$ref": f"{reference['$ref']}/properties/{name}"}}
        for name in rules["properties"]
    }
    open_rules = {"properties": readings, "additionalProperties": False}
    return {"if": {"anyOf": named}, "then": {"properties": {"rules": reference, "open_rules": open_rules}}}


def _custom_schema(kind: type[object]) -> dict[str, Any]:
    return {Path: {"type": "string"}, object: {"description": "Any value."}}[kind]


if __name__ == "__main__":
    SCHEMA_FILE.write_text(json_schema(), encoding="utf-8")
