import json
import re
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml

from grader.engine.course import replay
from grader.engine.kits import kit_files
from grader.resources import DATA
from grader.rubric.decks import BUILT_IN_DECKS, built_in_deck_files
from grader.rubric.json_schema import SCHEMA_FILE, json_schema
from grader.rubric.loading import built_in_rubrics, load_rubric
from tests.engine.course import Course


def faults(text):
    # YAML 1.1 reads some deadlines as dates, where an editor sees text.
    data = json.loads(json.dumps(yaml.safe_load(text), default=str))
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA_FILE.read_bytes()))
    return [error.message for error in validator.iter_errors(data)]


@pytest.mark.parametrize("name", built_in_rubrics())
def test_every_deck_plays_as_its_golden(name):
    rubric = load_rubric(name)
    replays = {file.stem: replay(file, rubric) for file in built_in_deck_files(rubric)}
    assert replays
    differing = [deck for deck, each in replays.items() if not each.agrees]
    assert not differing, "`grade regress` shows how"


def test_no_deck_or_golden_is_left_out():
    replayed = {file for name in built_in_rubrics() for file in built_in_deck_files(load_rubric(name))}
    assert {file.with_suffix(".yaml") for file in BUILT_IN_DECKS.glob("*/*")} == replayed


@pytest.mark.parametrize("name", built_in_rubrics())
def test_the_rubric_in_a_courses_kit_is_the_courses_less_what_is_hidden(name, tmp_path):
    own, copy = tmp_path / "own.yaml", tmp_path / "copy.yaml"
    late = "late: {deadline: 2016-04-12 23:59, time_zone: Asia/Seoul, penalty_a_day: 10%}"
    own.write_text(f"format: 1\nextends: {name}\nhidden: {{seed: plum}}\n{late}\n")
    copy.write_bytes(kit_files(load_rubric(own), None)["own.yaml"])
    assert load_rubric(copy).is_public
    assert load_rubric(copy).sha256 == load_rubric(own).sha256


def test_the_schema_is_current():
    assert SCHEMA_FILE.read_text(encoding="utf-8") == json_schema(), "run `make schema`"


@pytest.mark.parametrize("name", built_in_rubrics())
def test_the_schema_takes_the_built_in_rubrics_and_knows_their_rulings(name):
    assert not faults(built_in_rubrics()[name].read_text(encoding="utf-8"))
    for wrong in (
        "titel: x",
        "rules: {no_such_ruling: 1}",
        "open_rules: {no_such: [1, 2]}",
        "items: {a: -1}",
    ):
        assert faults(f"format: 1\nextends: {name}\n{wrong}")


def test_the_manuals_example_is_a_rubric(tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (DATA / "docs/formats/rubric.md").read_text("utf-8"), re.S)[1]
    (tmp_path / "course.yaml").write_text(example)
    assert not faults(example)
    assert sum(item.points for item in load_rubric(tmp_path / "course.yaml").items.values()) == 100


@pytest.mark.parametrize("name", built_in_rubrics())
def test_a_courses_handout_names_its_rubric_and_its_pack_command_works(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    course = Course(tmp_path)
    course.rubric(base=name)
    course.run("kit", "kit")
    monkeypatch.chdir(tmp_path / "kit")
    handouts = "".join(file.read_text("utf-8") for file in Path().glob("*.md"))
    lines = re.findall(r"(?m)^grade (.*)", handouts)
    commands = {tuple(shlex.split(line, comments=True)) for line in lines}
    assert ("check", ".", "--rubric", "course.yaml") in commands
    (pack,) = (command for command in commands if command[0] == "pack")
    course.run(*pack)
    assert len(list(Path().glob("*.tar.gz"))) == 1
