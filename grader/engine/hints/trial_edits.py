"""Tries a few edits on the lines that just miss being shown. One that mends the failing cases goes first."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from grader.engine.grading import Grader
from grader.engine.hints.candidates import FIRST
from grader.engine.hints.coverage import replays_of
from grader.engine.hints.lines import Suspects, hints_of
from grader.engine.hints.screening import CaseSet, Screener
from grader.judging.checked_assignment import CheckedAssignment
from grader.languages.edits import Edit
from grader.languages.fixes import possible_fixes
from grader.languages.grammar import Grammar
from grader.model.findings import Place
from grader.model.result import MOST_LINES, Item, Result
from grader.rubric.decks import parse_deck

BUDGET = 72  # for the tries, in the units of `Language.search_costs`
TRIED_LINES = 14
TARGETS = 3  # failing cases that an edit must mend
SURE = 0.9  # the chance of the first lines at which nothing is tried


def after_trials(grader: Grader, result: Result, suspects: Sequence[Suspects]) -> list[Suspects]:
    """Only the likeliest mistake is tried, and hidden items have no say."""
    mistake = next((each for each in suspects if each.strong and not each.hidden), None)
    if mistake is None or mistake.chance >= SURE:
        return list(suspects)
    shown = {place for hint in hints_of([s for s in suspects if not s.hidden]) for place in hint.places}
    places = [place for place in mistake.ranked[:TRIED_LINES] if place not in shown]
    if not (place := _mending_line(grader, result, mistake.items, places)):
        return list(suspects)
    ranked = (place, *(each for each in mistake.ranked if each != place))
    tried = replace(mistake, ranked=ranked, strong=min(MOST_LINES, mistake.strong + 1), chance=1.0)
    return [tried if each is mistake else each for each in suspects]


def _mending_line(
    grader: Grader, result: Result, ids: Collection[str], places: Sequence[Place]
) -> Place | None:
    items = [item for item in result.items if item.id in ids]
    language = grader.language(result.language or "").with_settings(result.settings)[0]
    assignment, _ = replays_of(grader, items)
    grammar, costs = language.syntax.grammar, language.search_costs
    if not (places and costs and grammar and isinstance(assignment, CheckedAssignment)):
        return None
    with ExitStack() as cleanup:
        _, job = cleanup.enter_context(grader.built(assignment, language, result.sources))
        if job is None:
            return None
        job = replace(job, settings=result.settings, debug_build=lambda: None, judges_memory=False)
        screener = Screener(assignment, job, result.sources, cleanup, quick=True)
        if not (targets := _targets(grader, screener, items)):
            return None
        kept = {item.id for item in result.items if item.outcome == "passed" and not item.hidden}
        kept -= {check.item for check in screener.sample.original or ()}
        edits = _edits(result, [each for each in places if each.file in screener.editable], grammar)
        edits = edits[: BUDGET // screener.start_cost]
        files, limit = {id(edit): file for file, edit in edits}, None
        for edit, variant in cleanup.enter_context(closing(screener.variants(result.sources, edits))):
            limit = limit or screener.spent + BUDGET
            answers = (screener.wrong_answers(case_set, variant) for case_set in (*targets, screener.sample))
            if all(
                wrong is not None and {*kept, *ids}.isdisjoint(c.item for c in wrong) for wrong in answers
            ):
                return Place(files[id(edit)], edit.line)
            if screener.spent >= limit:
                break
    return None


def _targets(grader: Grader, screener: Screener, items: Sequence[Item]) -> list[CaseSet]:
    """Cases in which the student's own program fails these items, and ends. The smallest first."""
    replays = {each.replay: item.id for item in items for each in item.findings if each.replay}
    ids = {item.id for item in items}
    case_sets = [
        screener.case_set_of_deck(replays[replay], parse_deck(replay, "replay", grader.rubric))
        for replay in sorted(replays, key=len)[:TARGETS]
    ] or [
        *map(screener.case_set_of_check, [check for check in screener.wrong if check.item in ids][:TARGETS])
    ]
    return [
        each for each in case_sets if each.is_redirected and any(c.item in ids for c in each.original or ())
    ]


def _edits(result: Result, places: Sequence[Place], grammar: Grammar) -> list[tuple[str, Edit]]:
    """Usual mistakes on likely lines first."""
    weights = {place: FIRST + rank for rank, place in enumerate(places)}
    edits = [
        (file, edit)
        for file in dict.fromkeys(place.file for place in places)
        for edit in possible_fixes(result.sources[file], grammar, {p.line for p in places if p.file == file})
    ]
    return sorted(edits, key=lambda each: each[1].rarity * weights[Place(each[0], each[1].line)])
