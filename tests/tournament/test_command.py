import re
import shutil
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from grader.assignments.seven_poker.tournament import MoneyContest
from grader.cli import application
from grader.engine.kits import archive
from grader.gradebook.final_grade import load_grades
from grader.gradebook.ledger import read_marks, record
from grader.gradebook.marks import Points, new_mark
from grader.model.errors import UsageError
from grader.rubric.loading import load_rubric
from grader.tournament.playing import contest_of, play_entry
from grader.tournament.standings import award, read_standings
from grader.tournament.views import PAGE, PLOT, draw
from reference.seven_poker.rules import Rules
from tests.corpus import solutions
from tests.engine.course import TOY

SOURCES = {name: text.decode() for name, text in solutions("seven_poker")["counting"].files.items()}
STRATEGY = "set >= 3 && user.mine.name == TOP"
GOES, DIES, PAYS_NOTHING, ABSENT, UNREADABLE = (f"201600000{number}" for number in range(1, 6))

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="install g++")


def edited(*edits):
    source = SOURCES["poker.cpp"]
    for old, new in edits:
        assert source.count(old) == 1
        source = source.replace(old, new)
    return {**SOURCES, "poker.cpp": source}


def packed(sources):
    return archive({name: text.encode() for name, text in sources.items()})


def run(*arguments):
    done = CliRunner().invoke(application(), [*map(str, arguments), "--locale", "en"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def hold(out):
    return run("tournament", "--out", out, "--games", 200, "--jobs", 1)


def awards(out):
    found = {grade.result.student_id: grade.awards.get("tournament.rank") for grade in load_grades(out)}
    return {student: each and each.points for student, each in found.items()}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tournament")
    (inbox := folder / "inbox").mkdir()
    (inbox / f"{GOES}.tar.gz").write_bytes(packed(edited((STRATEGY, "false"))))
    (inbox / f"{DIES}.tar.gz").write_bytes(packed(edited((STRATEGY, "set > 1"))))
    (inbox / f"{PAYS_NOTHING}.tar.gz").write_bytes(packed(edited(("user.money -= STAKES[set];", ""))))
    (inbox / f"{UNREADABLE}.tar.gz").write_bytes(b"")
    names = {GOES: "<b>Sample 01</b>", DIES: "Sample 02", PAYS_NOTHING: "Sample 03", ABSENT: "Sample 04"}
    (folder / "roster.csv").write_text("Student ID,Name\n" + "".join(f"{k},{v}\n" for k, v in names.items()))
    (folder / "course.yaml").write_text("format: 1\nextends: seven_poker\ntournament: {points: 4}\n")
    out = folder / "graded"
    run(
        "batch",
        inbox,
        "--rubric",
        folder / "course.yaml",
        "--roster",
        folder / "roster.csv",
        "--out",
        out,
        "--jobs",
        1,
    )
    return out, hold(out)


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded[0], tmp_path / "graded")


def test_the_plain_strategies_equal_their_baselines(out):
    standings = read_standings(out)
    entries = {entry.student_id: entry for entry in standings.entries}
    assert [entries[GOES].gain, entries[DIES].gain] == [baseline.gain for baseline in standings.baselines]
    assert (entries[GOES].over_baseline.mean, entries[GOES].over_baseline.margin) == (0, 0)
    assert (entries[DIES].gain.mean, entries[DIES].gain.margin) == (-100, 0)


def test_who_is_set_apart_and_who_gets_points(out):
    standings = read_standings(out)
    reasons = {each.student_id: each.reason.say() for each in standings.set_apart}
    assert reasons.keys() == {PAYS_NOTHING, ABSENT, UNREADABLE}
    assert "money.stakes" in reasons[PAYS_NOTHING]
    first, second = (entry.student_id for entry in standings.entries)
    assert awards(out) == {first: 4, second: 2, PAYS_NOTHING: 0, ABSENT: 0, UNREADABLE: None}


def test_the_page_the_plot_and_the_terminal(graded):
    out, printed = graded
    page = (out / "tournament.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;Sample 01" in page and "<b>Sample" not in page
    assert len(ElementTree.parse(out / "tournament.svg").findall(".//{*}circle")) == 2
    assert 'href="tournament.html"' in (out / "index.html").read_text(encoding="utf-8")
    assert "-100.0 ± 0.0" in printed and "Ranked: 2. Set apart: 3." in printed


def test_a_second_run_keeps_a_persons_mark_and_admits_an_overridden_entry(out):
    results = {grade.result.student_id: grade.result for grade in load_grades(out)}

    def mark(student, item, points, out_of):
        earlier = [each.id for each in read_marks(out).of(student).get(f"item:{item}", [])]
        version = results[student].submission_sha256
        decision = Points(points, out_of)
        record(
            out,
            [
                new_mark(
                    student, f"item:{item}", decision, by="ta1", submission_sha256=version, replaces=earlier
                )
            ],
        )

    mark(DIES, "tournament.rank", 3.5, 4)
    for item in results[PAYS_NOTHING].items:
        if item.outcome in ("failed", "blocked"):
            mark(PAYS_NOTHING, item.id, item.max_points, item.max_points)
    hold(out)
    assert awards(out)[DIES] == 3.5 and awards(out)[PAYS_NOTHING] > 0
    assert [mark.student_id for mark in read_marks(out).history].count(ABSENT) == 1


def test_no_points_unless_the_rubric_says_so(out):
    shutil.rmtree(out / "marks")
    (out / "marks-backup.jsonl").unlink()
    award(out, replace(read_standings(out), max_points=0), load_grades(out), "en")
    assert not read_marks(out).history


def test_a_rubric_that_changed_since_the_batch_is_pointed_out(graded, out):
    rubric = graded[0].parent / "course.yaml"
    assert "has changed" not in graded[1]
    rubric.write_text((text := rubric.read_text()).replace("points: 4", "points: 5"))
    try:
        assert "has changed since the last batch; run `grade batch`" in hold(out)
    finally:
        rubric.write_text(text)


def test_an_unfinished_batch_is_refused(out):
    (out / "students" / DIES / "result.json").unlink()
    with pytest.raises(UsageError, match=f"unfinished.*{DIES}"):
        hold(out)


def test_a_wrong_table_and_a_wrong_winner_gain_nothing(grader_for):
    sources = edited(
        (STRATEGY, "false"),
        ("user.table = evaluate(user.my_table_cards);", "user.table.name = ROYAL_STRAIGHT_FLUSH;"),
        ("if (winner == 0)", "if (true)"),
    )
    assert (
        play_entry(grader_for(), "cpp", sources, "s", 600) == MoneyContest(Rules()).baselines("s", 600)[0][1]
    )


def test_a_python_port_gains_what_its_original_does(grader_for):
    port = {"poker.py": solutions("seven_poker")["counting_py"].files["poker.py"].decode()}
    gains = play_entry(grader_for(), "python", port, "s", 100)
    assert gains == play_entry(grader_for(), "cpp", SOURCES, "s", 100)
    assert -300 in gains


def test_an_entry_that_cannot_start_says_so(grader_for):
    stopped = play_entry(grader_for(), "python", {"poker.py": "raise SystemExit\n"}, "s", 100)
    assert stopped.say() == "It could not finish game 1."


def test_an_assignment_without_strategies_is_refused():
    with pytest.raises(UsageError, match="no strategies to rank"):
        contest_of(load_rubric(str(TOY / "rubric.yaml")))


def test_the_korean_page_and_plot_hold_no_english(out):
    draw(out, read_standings(out), load_rubric("seven_poker").title, {}, "ko")
    for name in (PAGE, PLOT):
        text = re.sub(r"(?s)<(style|script|code).*?</\1>|<[^>]*>", " ", (out / name).read_text("utf-8"))
        # What is left are the names of files, of an item and of the tool.
        assert set(re.findall(r"(?<![\w.])[A-Za-z]{3,}(?![\w.])", text)) <= {"deckgrader"}
