"""The rubric, the scripts and the kit."""

import re
import subprocess
import sys

import pytest

from grader.assignments.tic_tac_toe.cases import every_position
from grader.assignments.tic_tac_toe.decks import TicTacToeRules
from grader.engine.kits import kit_files
from grader.model.errors import UsageError
from grader.resources import DATA
from grader.rubric.decks import parse_deck
from grader.rubric.loading import load_rubric
from reference.tic_tac_toe.game import play, positions
from reference.tic_tac_toe.rules import Rules


def rubric_with(text, tmp_path):
    (tmp_path / "course.yaml").write_text(f"format: 1\nextends: tic_tac_toe\n{text}\n", encoding="utf-8")
    return load_rubric(tmp_path / "course.yaml")


def test_the_rubric_states_the_defaults_and_scores_every_item():
    rubric = load_rubric("tic_tac_toe")
    assignment = rubric.load_assignment()
    assert assignment.rules == TicTacToeRules()
    assert rubric.items.keys() - assignment.items().keys() == {"package.build", "comments.readable"}
    assert assignment.items().keys() <= rubric.items.keys()
    assert sum(item.points for item in rubric.items.values()) == 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rules: {line_length: 5}", "`line_length` is from 3 to `board_size`"),
        ("rules: {wording: {win: '(won'}}", "`win` is not a regular expression"),
        ("rules: {wording: {draw: 'remis|'}}", "`draw` matches empty text"),
        ("items: {computer.blocks: 3}", "computer.blocks"),
    ],
)
def test_a_bad_rubric_is_refused(text, cause, tmp_path):
    with pytest.raises(UsageError, match=re.escape(cause)):
        rubric_with(text, tmp_path)


@pytest.mark.parametrize(
    ("moves", "cause"), [("[1 1 2 2]", "put a comma"), ('["1\\n1"]', "one line"), ('[""]', "one line")]
)
def test_a_bad_script_is_refused(moves, cause):
    with pytest.raises(UsageError, match=cause):
        parse_deck(f"{{format: 1, moves: {moves}}}", "--case", load_rubric("tic_tac_toe"))


def test_the_thorough_games_pass_through_every_position():
    rules = Rules()
    turns = (turn for moves in every_position(rules) for turn in play(map(rules.entry, moves), "X", rules))
    assert {rules.empty_board, *(turn.board for turn in turns)} == positions(rules).keys()


def test_the_manuals_rubric_shapes_the_kit(tmp_path):
    manual = (DATA / "docs/assignments/tic_tac_toe.md").read_text(encoding="utf-8")
    example = re.search(r"```yaml\nformat: 1\nextends: tic_tac_toe\n(.*?)```", manual, re.S)[1]
    rubric = rubric_with(example, tmp_path)
    files = {name: text.decode() for name, text in kit_files(rubric, "cpp").items()}
    assert "SIZE = 15" in files["tic_tac_toe.cpp"]
    assert "computer_move" in files["tic_tac_toe.cpp"]
    for item in rubric.items:
        assert all(f"`{item}`" in text for text in (manual, files["HANDOUT.en.md"], files["HANDOUT.ko.md"]))


@pytest.mark.parametrize(
    ("language", "command"), [("cpp", ["make"]), ("python", [sys.executable, "tic_tac_toe.py"])]
)
def test_the_kit_works_as_handed_out(language, command, tmp_path):
    for name, content in kit_files(load_rubric("tic_tac_toe"), language).items():
        (tmp_path / name).write_bytes(content)
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
