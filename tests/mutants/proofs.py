"""Runs a proof in this process, and pastes its lines into the rubric as an instructor would."""

import json

from grader.engine.course import lost_items
from grader.engine.machine import own_grader
from grader.engine.mutants.proof import Proof
from grader.formats.yaml_files import parse_yaml
from grader.rubric.loading import load_rubric
from tests.handins import write_files


class InProcess:
    def map(self, function, tasks):
        return ((task, function(task)) for task in tasks)


def grader_of(folder, stated, files=None):
    items = dict.fromkeys(stated.get("rules", {}).get("checks", ()), 1)
    rubric = {"format": 1, **({"items": items} if items else {}), **stated}
    write_files(folder, {**(files or {}), "rubric.yaml": json.dumps(rubric)})
    return own_grader(load_rubric(folder / "rubric.yaml"), None)


def proved(grader, *only, most=200):
    """With `only`, just the mutants whose new line holds one of those texts."""
    proof = Proof(grader, most)
    if only:
        proof.tried = [each for each in proof.all if any(text in new_line(proof, each) for text in only)]
        assert proof.tried
    proof.run(InProcess(), lambda done, total: None)
    return proof


def new_line(proof, mutant):
    return mutant.diff(proof.sources)[-1].removeprefix("+ ")


def catches(proof):
    """By the changed line of each survivor."""
    survivors = (each for each in proof.tried if proof.results[each].outcome == "survived")
    return {new_line(proof, each): proof.results[each].catch for each in survivors}


def pasted(stated, key, proof):
    """The rubric with every line that the proof printed."""
    stated = json.loads(json.dumps(stated))
    for catch in filter(None, catches(proof).values()):
        (entry,) = parse_yaml(catch.line, "line").value
        stated["rules"]["checks"][catch.advice.values["item"]][key].append(_as_written(entry))
    return stated


def _as_written(node):
    if isinstance(node.value, dict):
        return {key: _as_written(each) for key, each in node.value.items()}
    return node.value if isinstance(node.value, str) else list(map(_as_written, node.value))


def assert_closes_the_gaps(grader, proof):
    """By ordinary grading, under a rubric that has the new cases."""
    assert proof.gaps
    assert not lost_items(grader.grade(proof.sources, proof.language))
    for mutant in (each for each in proof.tried if proof.results[each].catch):
        result = grader.grade(mutant.applied(proof.sources), proof.language)
        assert result.status == "graded" and lost_items(result), new_line(proof, mutant)
