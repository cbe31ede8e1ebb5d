"""A course's own kit, through the command: examples/own_kit, and ways to get its adapter wrong."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from grader.assignments.seven_poker.own_kit import adapter
from grader.assignments.seven_poker.own_kit.adapter import constants
from grader.engine.course import check_course
from grader.engine.kits import archive, kit_files
from grader.gradebook.final_grade import load_grades
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from tests.corpus import lost_items, mistakes, solutions

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples" / "own_kit"
RUBRIC = EXAMPLE / "rubric.yaml"
SOLUTIONS, MISTAKES = solutions("own_kit"), mistakes("own_kit")
FIRST_TRIED = ("robots_never_assess", "robots_unseen_after_a_fold", "low_pair_forgotten")


def course_with(tmp_path, *edits):
    """The rubric of a copy of the example. An edit is a file, some text in it, and that text's successor."""
    folder = shutil.copytree(EXAMPLE, tmp_path / "course")
    for name, old, new in (("rubric.yaml", "../..", str(ROOT)), *edits):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1))
    return folder / "rubric.yaml"


def hand_in(tmp_path, samples):
    (tmp_path / "inbox").mkdir()
    by_id = {str(2016000001 + number): sample for number, sample in enumerate(samples)}
    for student, sample in by_id.items():
        (tmp_path / "inbox" / f"{student}.tar.gz").write_bytes(archive(sample.files))
    return by_id


def grade_class(run_grade, tmp_path, samples):
    by_id = hand_in(tmp_path, samples)
    run_grade("batch", "inbox", "--rubric", RUBRIC, "--jobs", "1", code=0)
    results = {grade.result.student_id: grade.result for grade in load_grades(tmp_path / "graded")}
    for student, sample in by_id.items():
        result = results[student]
        assert result.status == "graded", sample.name
        if sample.charged:
            assert sample.is_caught_in(result), (sample.name, lost_items(result))
            assert not sample.stray_sections_in(result), sample.name
        else:
            assert (result.auto_score, result.flags) == (90, ()), (sample.name, lost_items(result))
    return {sample.name: results[student] for student, sample in by_id.items()}


@pytest.mark.long
def test_a_class_is_graded_and_told_in_the_courses_own_names(run_grade, tmp_path):
    results = grade_class(run_grade, tmp_path, [*SOLUTIONS.values(), *map(MISTAKES.get, FIRST_TRIED)])

    def finding(sample):
        (item,) = (item for item in results[sample].items if item.outcome == "failed")
        return item.findings[0]

    assert finding("robots_never_assess").summary.say() == "`assess` does not call `robots_assess`."
    assert "`assess`에서 `robots_assess`" in finding("robots_never_assess").summary.say("ko")
    fields = finding("low_pair_forgotten").exhibits[-1].fields
    assert [field.name.say() for field in fields] == ["kind", "rank", "suit", "low_pair"]
    assert fields[0].expected == "TWO_PAIRS"
    for page in (tmp_path / "graded" / "students").glob("*/report.html"):
        assert not re.search("verify_cards|first_draw|go_or_die|my_cards|my_table_cards", page.read_text())


@pytest.mark.slow
def test_every_other_mistake_is_caught_in_its_section(run_grade, tmp_path):
    grade_class(run_grade, tmp_path, [sample for name, sample in MISTAKES.items() if name not in FIRST_TRIED])


@pytest.mark.skipif(not shutil.which("make"), reason="install make")
@pytest.mark.long
def test_a_student_builds_the_kit_with_make_and_checks_their_work_in_it(run_grade, tmp_path):
    run_grade("kit", "work", "--rubric", RUBRIC, code=0)
    work = tmp_path / "work"
    assert (work / "robots.cpp").read_bytes() == (EXAMPLE / "kit" / "robots.cpp").read_bytes()
    assert "model" not in (work / "rubric.yaml").read_text()
    SOLUTIONS["bit_sets"].write(work)
    subprocess.run(["make"], cwd=work, check=True, capture_output=True)
    played = subprocess.run([work / "casino_series", "20"], check=True, capture_output=True, text=True).stdout
    assert played.count(" wins with ") == 20
    assert sum(map(int, played.splitlines()[-1].split()[1:])) == 40000

    run_grade("check", "work", "--rubric", "work/rubric.yaml", code=0)
    (result,) = (tmp_path / "graded").rglob("result.json")
    assert not json.loads(result.read_text()).get("flags")


@pytest.mark.slow
def test_regress_passes_the_example(run_grade):
    assert "The model gets 90 of 90" in run_grade("regress", "--rubric", RUBRIC, code=0).stdout


@pytest.mark.slow
def test_a_kit_grown_from_the_built_in_one_states_only_what_differs(run_grade, tmp_path):
    """With the rubric and the first adapter of the guide."""
    run_grade("kit", "kit", code=0)
    solutions("seven_poker")["counting"].write(tmp_path / "solution")
    for file in (*(tmp_path / "kit").glob("*.[ch]*"), *(tmp_path / "solution").iterdir()):
        text = re.sub(r"\bbank\b", "pot", file.read_text())
        text = text.replace("show_table(Player &user) {", "show_table(Player *at) { Player &user = *at;")
        text = text.replace("show_table(Player &user);", "show_table(Player *user);")
        file.write_text(text.replace("show_table(user)", "show_table(&user)"))
    guide = (ROOT / "docs" / "own-kit.md").read_text("utf-8")
    for name, language in (("rubric.yaml", "yaml"), ("adapter.h", "cpp")):
        (tmp_path / name).write_text(re.search(rf"(?s)```{language}\n(.*?)```", guide)[1])
    assert "The model gets 90 of 90" in run_grade("regress", "--rubric", "rubric.yaml", code=0).stdout


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("DG_BANK", "DG_BANKS", "adapter.h:24: there is no `DG_BANKS`; did you mean `DG_BANK`?"),
        ("#define DG_BANK pot", "", "game.h has no `bank` (DG_BANK)"),
        ("#define DG_TABLE_TEXT", "", "leave DG_TABLE_TEXT empty"),
        ("#define DG_DRAW game", "// ", "game.h has no `draw` (DG_DRAW)"),
        ("DG_BANK pot", "DG_BANK kitty", "adapter.h:24: `DG_BANK` names `kitty`, which game.h does not have"),
        ("DG_BANK pot", "DG_BANK game.pot", "`DG_BANK` must be one name"),
        ("DG_BANK pot", "DG_BANK pot\n#define DG_BANK pot", "is defined again on line 25"),
        ("DG_DRAW game", "DG_DRAW(game) game", "`DG_DRAW` takes no parameters"),
        ("DG_TABLE_TEXT", "DG_GET_MINE peek", "`DG_GET_MINE` is not for you to define"),
        ("TRIPS, ", "", "`DG_COMBINATIONS` must be 10 names"),
        ("RUN, SUITED,", "RUN, RUN,", "names `RUN` twice"),
        ("HEARTS, DIAMONDS", "DIAMONDS, HEARTS", "has `DIAMONDS` out of place"),
        ("DG_TABLE showing", "DG_TABLE best", "`DG_TABLE` and `DG_MINE` both name `best`"),
        ("mix(", "stir(", "`DG_SHUFFLE_DECK` calls no function that game.h declares"),
        ("game.settle(", "game.assess(", "both call `assess`"),
        ("game.settle(&user, ", "game.robots_reveal(", "which the skeleton does not define"),
        ("DG_DRAW_AI(this);", "", "game.h has no `draw_AI`"),
        ("DG_DRAW_AI(this); }", "DG_DRAW_AI(this);", "has 9 `{` but 8 `}`"),
        ("robots_open, ", "take_card, ", "it may list only: robots_open, robots_assess"),
        (
            "robots_reveal(Robot *robots)",
            "robots_reveal(std::vector<Robot> robots)",
            "takes `robots` by value",
        ),
    ],
)
def test_a_mistake_in_the_adapters_text_is_named(tmp_path, old, new, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        load_rubric(course_with(tmp_path, ("adapter.h", old, new)))


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("adapter.h", "bet(set, &user", "bet(set, user", "adapter.h:31: "),
        slow("adapter.h", "DG_DECK stock", "DG_DECK pot", "adapter.h:23: "),
        ("adapter.h", "MEMBERS rank, suit", "MEMBERS suit, rank", "reads back as another"),
        slow("rubric.yaml", "model:", "# model:", "name one under `model`"),
        slow("adapter.h", "#define DG_NEW_AI", "//", "the default DG_NEW_AI"),
        slow(
            "adapter.h",
            "Robot(seat, 10000)",
            "Robot(10000, seat)",
            "`chips` (DG_MONEY) starts at 1 in seat 1",
        ),
        slow("adapter.h", "game.stock.clear()", "game.pot = 5", "`pot` (DG_BANK) starts at 5"),
        slow("adapter.h", "game.stock.clear()", "throw 1", "the game can't be set up"),
        slow("adapter.h", "Robot::Robot(", "// ", "undefined reference to 'Robot::Robot(int, int)'"),
        slow("adapter.h", "void Casino::robots_reveal", "//", "defines `Casino::robots_reveal(Robot*)`"),
        slow("adapter.h", "rank, suit, low_pair", "low_pair, suit, rank", "loses hand.top"),
        slow("adapter.h", "RUN, SUITED, BOAT", "SUITED, RUN, BOAT", "hand.straight, hand.flush"),
        slow("adapter.h", "#define DG_STUDENT_CALLS", "//", "loses fair_play.course_calls"),
        slow("kit/game.h", "int pot;", "int pot", "starter does not build: game.h:"),
        slow("kit/robots.cpp", "Rating rating;", "Rating rating", "robots.cpp:"),
    ],
)
def test_a_kit_that_does_not_fit_is_the_courses_fault(grader_for, tmp_path, file, old, new, said):
    with pytest.raises(UsageError, match=f"the course's own material is at fault.*{re.escape(said)}"):
        check_course(grader_for(course_with(tmp_path, (file, old, new))))


def test_nobody_is_graded_under_a_wrong_adapter(run_grade, tmp_path):
    hand_in(tmp_path, SOLUTIONS.values())
    rubric = course_with(tmp_path, ("adapter.h", "DG_BANK pot", "DG_BANK chips"))
    (line,) = run_grade("batch", "inbox", "--rubric", rubric, code=2).stderr.splitlines()
    assert "the course's own material is at fault" in line
    assert "adapter.h:24: " in line
    assert not (tmp_path / "graded" / "students").exists()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("folder: kit", "folder: kits", "there is no folder"),
        ("header: game.h", "header: poker.h", "name the kit's under `header`"),
        ("adapter: adapter.h", "adapter: lost.h", "lost.h"),
        ("skeleton:", "skelton:", "did you mean `skeleton`"),
    ],
)
def test_a_wrong_path_is_named(tmp_path, old, new, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        load_rubric(course_with(tmp_path, ("rubric.yaml", old, new)))


def test_the_kit_is_handed_out_as_it_is_but_for_what_make_built(tmp_path):
    rubric = course_with(tmp_path)
    kept = {"handout.pdf": b"%PDF\xff\r\n", "brain.o": b"\x7fELF"}
    for name, data in {**kept, "game.o": b"\x7fELF", "casino": b"\x7fELF"}.items():
        (rubric.parent / "kit" / name).write_bytes(data)
    files = kit_files(load_rubric(rubric, public=True), None)
    assert {name: files[name] for name in kept} == kept
    assert not {"game.o", "casino"} & files.keys()


def test_the_kit_states_the_rubrics_penalties(tmp_path):
    rubric = course_with(tmp_path)
    rubric.write_text(rubric.read_text() + "penalties: {does_not_run: 7}\n")
    files = kit_files(load_rubric(rubric, public=True), None)
    assert b"This costs 7 points" in files["SCORING.en.md"] and b"7" in files["SCORING.ko.md"]


@pytest.mark.parametrize(("name", "text"), [("solved/game.cpp", ""), ("old.yaml", "rules: {own_kit: {}}")])
def test_a_kit_that_may_leak_is_not_handed_out(tmp_path, name, text):
    rubric = course_with(tmp_path)
    (file := rubric.parent / "kit" / name).parent.mkdir(exist_ok=True)
    file.write_text(text)
    with pytest.raises(UsageError, match="students would get it"):
        kit_files(load_rubric(rubric, public=True), None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_files_saved_on_windows_read_the_same(tmp_path, encoding):
    rubric = course_with(
        tmp_path, *((name, "// ", "// 세븐 포커 과제입니다. ") for name in ("adapter.h", "kit/game.h"))
    )
    clean = load_rubric(rubric).load_assignment().driver("cpp")
    for file in (rubric.parent / "adapter.h", rubric.parent / "kit" / "game.h"):
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_rubric(rubric).load_assignment().driver("cpp") == clean


def test_constants_are_read_only_where_there_is_no_doubt():
    header = """
        #define A (3)  // 4
        #define OCTAL 010
        #ifdef X
        #define TWICE 1
        #else
        #define TWICE 2
        #endif
        static const int B = -1;
        enum class E : int { C, D = 5, F, G = D << 1, H, };
    """
    assert constants(header) == {"A": 3, "B": -1, "C": 0, "D": 5, "F": 6}


def test_the_guide_lists_every_macro():
    guide = (ROOT / "docs" / "own-kit.md").read_text("utf-8")
    known = {*adapter.default_macros(), *adapter.HOOKS, adapter.FORBIDDEN, adapter.CALLED_WHEN_DEAD}
    assert set(re.findall(r"DG_\w+", guide)) == known
