"""Invented grades that between them show everything that a page can draw."""

import random
from datetime import datetime, timezone
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.gradebook.batch import Batch
from grader.gradebook.grade import AppliedPatch, Award, Comment, Grade
from grader.gradebook.store import Store
from grader.model.findings import Board, Cards, Comparison, Diff, Field, Finding, Flag, Listing, Place, Table
from grader.model.messages import verbatim as say
from grader.model.result import BuildLog, Diagnostic, Item, Penalty, Result
from grader.rubric.rubric import Rubric, RubricItem

TOY = Path(__file__).parents[1] / "engine" / "toy" / "high_card.py"
RUBRIC = Rubric(source="toy", title="High card", assignment=str(TOY), items={"all": RubricItem(90)})
SEED = "seed-of-the-course"
REPLAY = (
    """{"format":1,"about":"it's $HOME `low`","games":[{"cards":"SA D2 H3 C4 S5 DK H9 C7 C8 SQ HJ D10"}]}"""
)
SOURCE = """#include "poker.h"

/* The lowest rank of a run of five,
   or 0 if there is none. */
int straight(const std::vector<Card> &cards) {
    bool held[15] = {false};
    for (size_t i = 0; i < cards.size(); i++) held[cards[i].num] = true;
    held[1] = held[14];  // 에이스는 1로도 쓴다
    for (int low = 10; low >= 1; low--)
        if (held[low] && held[low + 1] && held[low + 2] && held[low + 3] && held[low + 4]) return low;
    std::cout << "no straight\\n";
    return 0;
}
"""
TRANSCRIPT = "".join(f"Player {seat % 4} table: SA H10 C{seat + 2}\n" for seat in range(9))
WHEEL = say("A-2-3-4-5 is being counted as a straight.")


def item(name, points, title, outcome="passed", **details):
    earned = {"passed": points, "manual": None}.get(outcome, 0)
    return Item(id=name, points=earned, max_points=points, outcome=outcome, title=say(title), **details)


def failed(name, points, title, rule, finding, **details):
    return item(
        name, points, title, "failed", rule=say(rule), findings=(finding,), checked=2400, wrong=31, **details
    )


def items():
    wheel = Finding(
        say("These five cards are a Top, but your table says Straight."),
        (
            Cards(say("Your cards"), ("SA", "D2", "H3", "C4", "S5", "DK", "H10"), ("SA", "D2"), ("H10",)),
            Comparison(
                say("Condition"),
                (
                    Field(say("name"), "TOP", "STRAIGHT", wrong=True),
                    Field(say("num"), "14", "1", wrong=True),
                    Field(say("shape"), "SPADE", "SPADE"),
                ),
            ),
        ),
        WHEEL,
        Place("poker.cpp", 8),
        REPLAY,
    )
    diff = Diff(
        say("Transcript"),
        TRANSCRIPT + "Player 2 cards: S2 S7 SJ HQ DQ C5 CK\nWinner: Player 0 (Two Pair)\n",
        TRANSCRIPT + "Winner: Player 1 (Two Pair)\n",
    )
    others = (
        Board(say("The board"), ("XO.", "OX.", "..X"), ((0, 0), (1, 1), (2, 2))),
        Cards(say("Dealer"), ("HQ", "Joker"), caption=say("Total: 21")),
        Table(
            say("Chips"),
            (say("Step"), say("Expected"), say("Yours")),
            (("1", "90", "90"), ("2", "70", "80")),
            1,
        ),
        Listing(
            say("Traceback"), 'File "poker.py", line 8, in straight\nIndexError: list index out of range'
        ),
    )
    crash = say("show_result crashed in every game, so no winner was paid.")
    secret = Finding(
        say("secret summary"), mistake=say("secret mistake"), place=Place("poker.cpp", 5), replay="{}"
    )
    return (
        item("package.build", 5, "The submission builds"),
        item("shuffle.distinct", 8, "The deck is 52 distinct cards"),
        item("deal.order", 15, "Cards are dealt from the leader"),
        item("hand.pair", 21.5, "Pairs, triples and four of a kind"),
        failed(
            "hand.straight",
            3,
            "Straights",
            "A-2-3-4-5 is no straight, and nothing wraps.",
            wheel,
            settings=("wheel",),
        ),
        failed("hand.flush", 2.5, "Flushes", "secret rule", secret, hidden=True),
        item("showdown.winner", 8, "The best hand wins", "blocked", cause=crash),
        item("showdown.suits", 4, "Suits break ties", "blocked", cause=crash),
        item("money.stakes", 16, "Stakes go to the bank"),
        failed(
            "money.payout",
            2,
            "Payouts",
            "The winner gets the bank.",
            Finding(say("20 chips were due."), others),
        ),
        failed(
            "output.winner",
            5,
            "The winner is named",
            "Name the seat paid.",
            Finding(say("The wrong seat is named."), (diff,)),
        ),
        item("comments.quality", 10, "Comments and readability", "manual"),
    )


def result(student_id="20230001", **changes):
    graded = changes.pop("items", None) or items()
    plain = Result(
        tool_version="0",
        student_id=student_id,
        status="graded",
        auto_score=sum(each.points or 0 for each in graded),
        auto_max=90,
        language="cpp",
        compiler="g++ 4.8.5",
        sandbox="bubblewrap",
        seed=SEED,
        public_cases=False,
        cases=2400,
        submission_sha256="5e" * 32,
        rubric_sha256="0" * 64,
        rubric="my rubric.yaml",
        title="Seven Poker",
        items=graded,
        sources={"poker.cpp": SOURCE, "poker.h": "struct Card { int num, shape; };\n"},
    )
    return replace(plain, **changes)


def marked():
    """A grade that has been through a TA's hands."""
    warning = Diagnostic("warning", "unused variable 'i'", Place("poker.cpp", 7))
    return Grade(
        result=result(build=BuildLog("poker.cpp:7: warning: unused variable 'i'", (warning,))),
        name="Sample 01",
        file="20230001 (1).tar.gz",
        submitted_at=datetime(2026, 3, 2, 9, 30, tzinfo=timezone.utc),
        awards={
            "comments.quality": Award(8, "ta1", "Clear names."),
            "output.winner": Award(2, "ta2", "On appeal."),
        },
        comments=(Comment("This line makes the ace low.", "ta1", Place("poker.cpp", 8)),),
        penalties=(Penalty(5, say("One day late")), Penalty(2, say("A TA patched the code"))),
        patch=AppliedPatch(
            "--- poker.cpp\n+++ poker.cpp\n@@ -12 +12 @@\n-    return 0\n+    return 0;\n",
            2,
            "ta1",
            "A semicolon.",
        ),
        flags=(Flag("repair", "zip", say("The archive is a zip file.")),),
        score=68.5,
        max_score=100,
    )


def not_graded(status, student_id="20230001"):
    points = 0 if status == "build_failed" else None
    cause = say("poker.cpp does not compile.")
    unreached = tuple(
        each
        if each.outcome == "manual"
        else replace(each, outcome="blocked", points=points, findings=(), cause=cause)
        for each in items()
    )
    error = Diagnostic("error", "'nullptr' was not declared in this scope", Place("poker.cpp", 6))
    log = BuildLog(f"poker.cpp:6: error: {error.text}", (error,), (say("nullptr is C++11. Write NULL."),))
    return result(student_id, status=status, auto_score=points, items=unreached, cause=cause, build=log)


def classmate(number):
    """Every tenth has no ordinary grade; the rest mend each failure with some luck, but seldom the wheel."""
    student_id, luck = str(20230000 + number), random.Random(number)
    if number % 10 == 0:
        return not_graded(("build_failed", "needs_review", "missing")[number // 10 % 3], student_id)
    mended = tuple(
        replace(each, outcome="passed", points=each.max_points, findings=())
        if each.points == 0 and luck.random() < (0.3 if each.id == "hand.straight" else 0.7)
        else each
        for each in items()
    )
    return result(student_id, items=mended, sources={"poker.cpp": f"int main() {{ return {number}; }}\n"})


def write_class(out, results, names=None, **rubric_changes):
    store = Store(out)
    rubric = replace(RUBRIC, **rubric_changes)
    store.write_batch(Batch(rubric=rubric, roster=names))
    for each in results:
        store.write_result(each)
    return store


HOSTILE = (
    "</script></style></title>\"'><img src=x onerror=alert(1)>{{7*7}}{0}[red]:smile:[/b]\x1b[2J\x9b\u202e"
)


def poisoned(grade, poison=HOSTILE):
    """The same grade with `poison` after every text that a student, a roster or a TA could have written."""
    ours = {"type", "status", "outcome", "kind", "severity", "submitted_at", "student_id"}
    ours |= {"hints_sought", "hints_allowed"}

    def spoil(value, key=""):
        if isinstance(value, dict) and key in ("sources", "awards"):
            return {name + poison: spoil(each) for name, each in value.items()}
        if isinstance(value, dict):
            return {
                name: each if name == "text" and "values" in value else spoil(each, name)
                for name, each in value.items()
            }
        if isinstance(value, list | tuple):
            return [spoil(each, key) for each in value]
        return value + poison if isinstance(value, str) and key not in ours else value

    return msgspec.convert(spoil(msgspec.to_builtins(grade)), type(grade))
