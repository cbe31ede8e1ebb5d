"""Under `locale: ko` no page of any game holds English, other than code and the students' own words."""

import re
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from grader.gradebook.batch import Batch
from grader.gradebook.store import Store
from grader.languages.registry import syntax_of
from grader.report.publish import publish
from grader.review.page import review_page
from grader.review.session import Session
from grader.rubric.loading import load_rubric
from tests import corpus

# Names that Korean writes in Latin letters too.
NAMES = {"deckgrader", "Python", "Java", "JavaScript", "Node", "clang", "Windows", "SHA", "UTF", "cpp"}
NAMES |= {"python", "java", "javascript", "Enter", "Tab", "Esc", "Shift", "grade", "review", "main"}
# Three letters or more, and no part of a longer name such as `poker.cpp` or `my_cards`.
WORD = re.compile(r"(?<![A-Za-z\d_./+=-])[A-Za-z][a-z]{2,}(?![A-Za-z\d_/+(=]|\.[a-z])")
# A crash is quoted as the language's runtime wrote it.
CRASH_REPORT = re.compile(r"<pre[^>]*>[^<]*(?:\.\w+:\d+|, line \d+)[^<]*</pre>")
QUOTED = re.compile(r"`[^`]*`|“[^”]*”|\[\w+\]|(?:uncaught exception |[\w.]+(?:Error|Exception)\b).*")
# A line that a Seven Poker program is asked to print.
PRINTOUT = re.compile(r"Player \d (cards|table):|Winner: Player")
SPOKEN = ("title", "aria-label", "placeholder")


class Texts(HTMLParser):
    """Each text outside code, and whether it lies in an exhibit, which may quote the program."""

    def __init__(self, page):
        super().__init__()
        self.open, self.found = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag not in ("input", "meta", "link", "br"):
            self.open.append({tag, *(attributes.get("class") or "").split()})
        for name in SPOKEN:
            self.handle_data(attributes.get(name) or "")

    def handle_endtag(self, tag):
        while self.open and tag not in self.open.pop():
            pass

    def handle_data(self, text):
        around = set().union(*self.open)
        if not around & {"style", "script", "code", "samp", "textarea", "patch", "place", "compiler"}:
            self.found.append((text, "exhibits" in around))


def names_in(sources):
    return {
        name for file, text in sources.items() for name in re.findall(r"\w+", syntax_of(file).code_only(text))
    }


def english_in(page, interface=(), sources=None):
    """The lines that hold an English word. An exhibit may also quote the program's names and strings."""
    strings = " ".join(re.findall(r"""["'`].*["'`]""", "\n".join((sources or {}).values())))
    anywhere = NAMES.union(interface)
    quotable = anywhere.union(names_in(sources or {}), WORD.findall(re.sub(r"\\.", " ", strings)))
    return {
        line.strip()
        for text, quoted in Texts(CRASH_REPORT.sub("", re.sub("</?mark>", "", page))).found
        for line in text.split("\n")
        if not PRINTOUT.match(line)
        if set(WORD.findall(QUOTED.sub("", line))) - (quotable if quoted else anywhere)
    }


def test_the_scan_finds_english_in_text_labels_and_exhibits():
    page = """<p title="Marked">점수 <code>draw</code> poker.cpp</p><p>Straight을 놓침</p>
        <div class="exhibits"><pre>Winner: 0\n# seat 0 holds SA\n# bank 0</pre></div>"""
    sources = {"a.py": 'bank = 0  # the seat\nprint("Winner:", "Straight")'}
    assert english_in(page, sources=sources) == {"Marked", "Straight을 놓침", "# seat 0 holds SA"}


def english_on_the_pages(game, results, out):
    rubric, store = replace(load_rubric(game), locale="ko"), Store(out)
    store.write_batch(Batch(rubric=rubric))
    for student_id, result in enumerate(results, 20260001):
        store.write_result(replace(result, student_id=str(student_id)))
    grades, session, assignment = publish(out), Session(out, "조교", "ko"), rubric.load_assignment()
    interface = {name for language in assignment.files() for name in names_in(assignment.starter(language))}
    found = set()
    for grade in grades:
        student_id = grade.result.student_id
        for page in (store.report_file(student_id).read_text(), review_page(session, student_id)):
            found |= english_in(page, interface, grade.result.sources)
    for name in ("index.html", "similarity.html"):
        found |= english_in((out / name).read_text(), interface)
    return "\n".join(sorted(found))


@pytest.mark.long
def test_the_pages_of_a_class_with_mistakes(game, faulty_results, tmp_path):
    assert not (found := english_on_the_pages(game, faulty_results(game), tmp_path)), found


@pytest.mark.long
def test_the_tournament_page(faulty_results, grade_sample, tmp_path, run_grade):
    results = [*faulty_results("seven_poker"), grade_sample(corpus.solutions("seven_poker")["counting_py"])]
    english_on_the_pages("seven_poker", results, tmp_path / "graded")
    run_grade("tournament", "--games", "100", "--jobs", "1", code=0)
    assert not english_in((tmp_path / "graded" / "tournament.html").read_text())


@pytest.mark.slow
def test_the_pages_of_every_sample(game, grade_sample, tmp_path):
    samples = [*corpus.solutions(game).values(), *corpus.mistakes(game).values()]
    assert not (found := english_on_the_pages(game, map(grade_sample, samples), tmp_path)), found
