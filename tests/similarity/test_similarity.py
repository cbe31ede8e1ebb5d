import random
from functools import cache
from zipfile import ZipFile

import pytest
from msgspec.structs import replace

from grader.languages.registry import syntax_of
from grader.report import similarity
from grader.report.similarity import (
    SAMPLES,
    Span,
    Starter,
    Work,
    known_works,
    read_sources,
    similar_pairs,
    starter_files,
)
from tests import sample_class
from tests.report.gallery import RUBRIC
from tests.similarity.disguises import DISGUISES, disguised

NO_STARTER = Starter([])
SHAPES = {
    "a.cpp": "int f{0}(int a, int b) {{\n    if (a {1} {2}) b = b {3} {4};\n    return a {3} b;\n}}\n",
    "a.js": "function f{0}(a, b) {{\n    if (a {1} {2}) b = b {3} {4};\n    return a {3} b;\n}}\n",
    "A.java": "    int f{0}(int a) {{\n        return a {1} {2} ? a {3} {4} : a;\n    }}\n\n",
    "a.py": "def f{0}(a, b):\n    if a {1} {2}:\n        b = b {3} {4}\n    return a {3} b\n\n\n",
}


def invented(seed, file="a.cpp", functions=20):
    luck = random.Random(seed)
    choices = (range(10**6), "<>", range(1000), "+-*%", range(1000))
    return "".join(SHAPES[file].format(*map(luck.choice, choices)) for _ in range(functions))


def listed(works, starter=NO_STARTER):
    return {(pair.left.work.name, pair.right.work.name) for pair in similar_pairs(works, starter)}


@cache
def sample(name):
    return Work(name, read_sources(SAMPLES / "seven_poker" / "solutions" / name))


@pytest.mark.parametrize("disguise", DISGUISES)
def test_disguised_copies_are_found_among_independent_solutions(disguise):
    originals = [
        sample(name) for name in ("counting", "counting_py", "sorted_scan", "bit_masks", "grouping_py")
    ]
    copies = [Work(f"{w.name} copy", disguised(w.sources, DISGUISES[disguise])) for w in originals[:2]]
    assert all(copy.sources != original.sources for copy, original in zip(copies, originals, strict=False))
    assert listed(originals + copies) == {("counting copy", "counting"), ("counting_py copy", "counting_py")}


@pytest.mark.parametrize("file", SHAPES)
def test_every_language(file):
    works = [Work(str(seed), {file: invented(seed, file)}) for seed in range(3)]
    copy = Work("copy", disguised(works[1].sources, DISGUISES["all three"]))
    assert listed([*works, copy]) == {("copy", "1")}


def test_comment_signs_in_strings_and_quotes_in_comments_do_not_derail_it():
    found = [
        (word, line)
        for word, _, line in syntax_of("a.js").lexer.tokens("a = '//' /* it's\n */ + `x\n` // \"\nb")
    ]
    assert found == [("a", 1), ("=", 1), ('""', 1), ("+", 2), ('""', 2), ("b", 4)]
    assert [word for word, _, _ in syntax_of("a.py").lexer.tokens('"""it\'s"""\na // f"#" # b')] == [
        "a",
        "/",
        "/",
        '""',
    ]


def test_starter_code_is_no_match():
    given = invented("starter", functions=60)
    works = [Work(str(seed), {"a.cpp": given + invented(seed)}) for seed in range(2)]
    works += [Work(name, {"a.cpp": given}) for name in ("idle", "idler")]
    assert ("1", "0") in listed(works)
    assert listed(works, Starter([("a.cpp", given)])) == set()


def test_burying_a_copy_in_other_code_does_not_hide_it_and_the_passage_is_located():
    buried = {"a.cpp": invented(1), "b.cpp": invented(2, functions=50) + invented(0), "notes.txt": "hello"}
    [pair] = similar_pairs([Work("source", {"a.cpp": invented(0)}), Work("copier", buried)], NO_STARTER)
    assert pair.right_share == 1 and pair.left_share < 0.3
    [passage] = pair.passages()
    assert (passage.left, passage.right) == (Span("b.cpp", 201, 279), Span("a.cpp", 1, 79))


def test_a_passage_stays_aligned_past_an_inserted_line():
    padded = invented(0, functions=10) + "int spare;\n" + invented(0).split("\n", 40)[-1]
    [pair] = similar_pairs([Work("a", {"a.cpp": invented(0)}), Work("b", {"a.cpp": padded})], NO_STARTER)
    [passage] = pair.passages()
    rows = [*((n, n) for n in range(1, 41)), (41, None), *((n + 1, n) for n in range(41, 80))]
    assert list(passage.rows()) == rows


def test_every_member_of_a_large_ring_is_listed_at_a_linear_cost(monkeypatch):
    compared, compare = [], similarity.compare
    monkeypatch.setattr(similarity, "compare", lambda *both: compared.append(both) or compare(*both))
    ring = [Work(f"ring {n}", {"a.cpp": invented("leak") + invented(n, functions=2)}) for n in range(100)]
    honest = [Work(f"honest {n}", {"a.cpp": invented(1000 + n)}) for n in range(50)]
    assert {name for pair in listed(honest + ring) for name in pair} == {work.name for work in ring}
    assert len(compared) <= similarity.CANDIDATES * 150


def test_known_solutions_are_compared_with_students_but_not_with_each_other():
    known = known_works(replace(RUBRIC, assignment="seven_poker"))
    rules = max(known[0].sources.values(), key=len)
    students = [Work("a", {"poker.py": rules}), Work("b", sample("counting").sources)]
    assert listed([*students, *known, Work("twin", known[0].sources, known=True)]) == {
        ("a", "reference/"),
        ("a", "twin"),
        ("b", "solutions/counting"),
    }


def test_the_model_may_be_an_archive_or_gone(tmp_path):
    [file] = RUBRIC.load_assignment().files()["python"].required
    copier = Work("copier", {file: invented("model", "a.py")})
    rubric = replace(RUBRIC, model=str(tmp_path / "model.zip"))
    assert listed([copier, *known_works(rubric)]) == set()
    with ZipFile(rubric.model, "w") as archive:
        archive.writestr(file, copier.sources[file])
    assert listed([copier, *known_works(rubric)]) == {("copier", "model: model.zip")}


def test_empty_absent_and_broken_sources_are_harmless():
    odd = [{}, {"a.cpp": ""}, {"a.py": '"""'}, {"a.js": "`\x00"}]
    assert listed([Work(str(n), sources) for n, sources in enumerate(odd * 2)]) == set()


def test_the_demo_class_has_one_similar_pair():
    rubric = replace(RUBRIC, assignment="seven_poker")
    works = [
        Work(each.name, {name: data.decode(errors="replace") for name, data in each.files.items()})
        for each in sample_class.sample_class()
    ]
    pairs = listed(works, Starter(starter_files(rubric)))
    assert pairs == {(f"copy_of_{sample_class.COPIED}", sample_class.COPIED)}
