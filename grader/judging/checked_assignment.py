"""An assignment whose verdicts, findings, replays and kit all come from the framework."""

import dataclasses
import inspect
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, get_args

from msgspec.structs import replace

from grader.judging.assignment import Assignment, DeckT, Handout, Job, RulesT
from grader.judging.checks import Check, wrong_in
from grader.judging.course_program import does_not_run
from grader.judging.crashes import with_crash
from grader.judging.examiner import Examiner, JudgedDiff
from grader.judging.kits import KitWriter, handout_sections, with_terms
from grader.judging.misconceptions import Mistake, charged_to, fit
from grader.judging.reflection import reflection_flags
from grader.judging.rulings import other_values, with_ruling
from grader.judging.shrinker import shrink
from grader.judging.verdicts import Tally
from grader.model.findings import Diff, Examination, Finding, Flag
from grader.model.messages import Locale, msg


class CheckedAssignment(Assignment[RulesT, DeckT]):
    """A subclass gives `files`, `items` and `examiner`, and may have a `kit/` folder beside its module."""

    rubric_name: ClassVar[str] = ""  # the built-in rubric, for a handout that is given none

    @abstractmethod
    def examiner(self, job: Job[DeckT]) -> Examiner[RulesT, Any]:
        """A new one for each submission."""

    def examine(self, job: Job[DeckT]) -> Examination:
        examiner = self.examiner(job)
        with examiner.cleanup:
            examination = examiner.calibrate() or _examination(self, examiner)
        doubts = reflection_flags(job.sources, self.starter(job.language.name), job.language.syntax)
        return replace(examination, flags=(*examination.flags, *doubts))

    def lost_items(self, job: Job[DeckT], enough: Collection[str]) -> set[str]:
        """With no findings, and so with no shrinking and no debugging build."""
        return super().lost_items(dataclasses.replace(job, explains=False), enough)

    def replay(self, deck: DeckT, job: Job[DeckT]) -> Diff:
        return self.replay_all([deck], job)[0]

    def replay_all(self, decks: Sequence[DeckT], job: Job[DeckT]) -> list[Diff]:
        """All the cases run first, so that a deck's wrong answers are charged as they are in grading."""
        examiner = self.examiner(job)
        with examiner.cleanup:
            tally = None if examiner.calibrate() else _tally(examiner, examiner.cases())
            return [_replayed(examiner, deck, tally) for deck in decks]

    def template_values(self) -> Mapping[str, object]:
        """What the kit's templates need beyond `rules`."""
        return {}

    def starter(self, language: str) -> Mapping[str, str]:
        if language not in self._starters:
            files = self.files()[language]
            self._starters[language] = self.kit_writer.files(language, (*files.required, *files.optional))
        return dict(self._starters[language])

    def kit(self, language: str, handout: Handout) -> Mapping[str, str | bytes]:
        handouts = {
            f"HANDOUT.{locale}.md": with_terms(self.handout_page(language, handout, locale), handout, locale)
            for locale in get_args(Locale)
        }
        files = self.kit_writer.files(language, None, **self._handout_values(language, handout))
        return {**handouts, **files, **self.starter(language)}

    def handout_page(self, language: str, handout: Handout, locale: Locale) -> str:
        sections = handout_sections(self, handout, locale)
        values = self._handout_values(language, handout)
        return self.kit_writer.render(f"handout.{locale}.md", locale=locale, sections=sections, **values)

    @cached_property
    def kit_writer(self) -> KitWriter:
        """Over the `kit/` folder of each class, the nearest first, so that a course can subclass a game."""
        kinds = (kind for kind in type(self).__mro__ if issubclass(kind, CheckedAssignment))
        folders = dict.fromkeys(Path(inspect.getfile(kind)).parent / "kit" for kind in kinds)
        values = {"rules": self.rules, "rubric": self.rubric_name, **self.template_values()}
        return KitWriter(tuple(folder for folder in folders if folder.is_dir()), values)

    @cached_property
    def _starters(self) -> dict[str, Mapping[str, str]]:
        return {}

    def _handout_values(self, language: str, handout: Handout) -> dict[str, object]:
        handed_in = list(self.starter(language))
        return {"language": language, "handout": handout, "handed_in": handed_in, "items": self.items()}


def _examination(assignment: Assignment[Any, Any], examiner: Examiner[Any, Any]) -> Examination:
    cases = examiner.cases()
    tally = _retried_tally(examiner, cases)
    count = examiner.count_cases(cases)
    outcomes = {item: tally.verdict(item) for item in examiner.items}
    if not examiner.job.explains:
        return Examination(count, outcomes)
    # Before shrinking, whose runs must change nothing but the examples.
    flags = (*examiner.flags(outcomes), *tally.doubts())
    flags += _real_program_flags(assignment, examiner, tally)
    findings = _findings(examiner, tally)
    verdicts = {item: tally.verdict(item, tuple(findings[item])) for item in examiner.items}
    for item in (item for item in tally.charged if examiner.tries_rulings and examiner.items[item].settings):
        rulings = _rulings_behind(assignment, examiner, tally.examples(item))
        verdicts[item] = replace(verdicts[item], settings=rulings)
    return Examination(count, verdicts, flags, tuple(examiner.exhibits()))


def _rulings_behind(
    assignment: Assignment[Any, Any], examiner: Examiner[Any, Any], examples: Sequence[Check]
) -> tuple[str, ...]:
    """Those of an item's rulings under which it may pass, found by judging the program under each reading."""
    item, deck = examples[0].item, examiner.deck(examples[0])

    def may_pass(name: str, value: object) -> bool:
        changed = with_ruling(assignment, name, value)
        first, second = changed.examiner(examiner.job), changed.examiner(examiner.job)
        with first.cleanup, second.cleanup:
            # One deck rules out most readings, at a small part of the cost.
            failed = first.failed_by(deck) if deck else ()
            return item not in failed and item not in _tally(second, second.cases()).charged

    def explains(name: str) -> bool:
        values = other_values(assignment.rules, name)
        return values is None or any(may_pass(name, value) for value in values)

    # No ruling asks for a crash, and a hang would take its time again.
    if any(check.crash_report is not None for check in examples):
        return ()
    return tuple(filter(explains, examiner.items[item].settings))


def _real_program_flags(
    assignment: Assignment[Any, Any], examiner: Examiner[Any, Any], tally: Tally
) -> tuple[Flag, ...]:
    language, wrong = examiner.job.language.name, [check for each in tally.charged.values() for check in each]
    if not (examiner.needed_help(wrong) and (course := assignment.course_program(language))):
        return ()
    driver = dataclasses.replace(course.driver, starter=assignment.starter(language))
    return does_not_run(examiner.job, dataclasses.replace(course, driver=driver))


def _tally(examiner: Examiner[Any, Any], cases: Sequence[Any]) -> Tally:
    evidence = list(examiner.attribute(list(examiner.judge(cases))))
    wrong = wrong_in(evidence)
    known = list(examiner.misconceptions(wrong)) if wrong else ()
    return Tally(evidence, examiner.items, known, examiner.functions)


def _retried_tally(examiner: Examiner[Any, Any], cases: Sequence[Any]) -> Tally:
    tally = _tally(examiner, cases)
    if tally.blocked:
        tally.retry(examiner.retry(tally.blocked))
    return tally


def _findings(examiner: Examiner[Any, Any], tally: Tally) -> dict[str, list[Finding]]:
    named = tally.diagnosis.named(tally.charged, tally.known)
    unnamed = [item for item in tally.charged if item not in named]
    named |= tally.diagnosis.inferred(tally.charged, unnamed, examiner.infer)

    def stands(check: Check) -> bool:
        mistake = named.get(check.item)
        return not (check.doubt or tally.excuses(check)) and (not mistake or bool(fit(mistake, check)))

    findings: dict[str, list[Finding]] = defaultdict(list)
    for check in shrink([each for item in tally.charged for each in tally.examples(item)], examiner, stands):
        mistake = None if findings[check.item] else named.get(check.item)
        findings[check.item].append(_finding(examiner, check, mistake))
    return findings


def _finding(examiner: Examiner[Any, Any], check: Check, mistake: Mistake | None) -> Finding:
    finding = with_crash(examiner.explain(check), examiner.crash(check))
    if mistake:
        finding = replace(finding, mistake=mistake.message)
    if not finding.replay and (deck := examiner.deck(check)):
        finding = replace(finding, replay=deck.on_one_line())
    return finding


def _replayed(examiner: Examiner[Any, Any], deck: Any, tally: Tally | None) -> Diff:
    """The examiner's account of the deck."""
    diff, wrong = examiner.replay(deck)
    if tally:
        moved = wrong_in(charged_to(tally.spreading, wrong, tally.items))
        wrong = [check for check in moved if not tally.excuses(check)]
    if offer := examiner.job.after_replay:
        if wrong:
            offer(lambda: examiner.rerun(wrong[0], examiner.job.program), examiner.stop(wrong[0]))
        else:
            offer(lambda: examiner.replay(deck), None)
    failed = {check.item for check in wrong}
    lines = [
        msg("Fails `{item}`: {title}", item=item, title=rule.title)
        for item, rule in examiner.items.items()
        if item in failed
    ]
    return JudgedDiff(diff.label, diff.expected, diff.observed, tuple(lines))
