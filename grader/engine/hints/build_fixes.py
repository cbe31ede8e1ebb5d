"""Mends a build that fails, one error after another."""

from collections.abc import Mapping

from grader.engine.grading import Grader, Progress, driver_of
from grader.engine.hints.regrading import hint_of, on_another_seed, passed, regraded
from grader.model.result import BuildLog, Hint, Result
from grader.sandbox.scratch import scratch_folder

MOST_BUILDS = 30


def find_build_fix(grader: Grader, result: Result, progress: Progress) -> Hint | None:
    """It is offered whatever the score, since it shows what the work is worth."""
    if not (sources := _that_build(grader, result, progress)):
        return None
    fixed = regraded(grader, result, sources)
    if fixed.status != "graded":
        return None
    items = passed(fixed) and passed(fixed) & passed(regraded(on_another_seed(grader), result, sources))
    return hint_of(result, fixed, items)


def _that_build(grader: Grader, result: Result, progress: Progress) -> Mapping[str, str] | None:
    if not (result.language and result.build):
        return None
    language = grader.language(result.language).with_settings(result.settings)[0]
    driver = driver_of(grader.assignment, language)
    tried = [result.sources]

    def mended(sources: dict[str, str], log: BuildLog) -> dict[str, str] | None:
        for file, edit in language.build_repairs(sources, driver, log):
            changed = {**sources, file: edit.applied(sources[file])}
            if len(tried) > MOST_BUILDS:
                break
            if changed in tried:
                continue
            tried.append(changed)
            with scratch_folder() as folder:
                build = language.build_completed(changed, driver, folder)[1]
            progress(len(tried) - 1, MOST_BUILDS)
            if build.program:
                return changed
            if _is_progress(sources, log, changed, build.log, edit.kind == "guess") and (
                found := mended(changed, build.log)
            ):
                return found
        return None

    return mended(result.sources, result.build)


def _is_progress(
    sources: Mapping[str, str], log: BuildLog, changed: Mapping[str, str], new: BuildLog, is_guess: bool
) -> bool:
    """The first error has gone, and the next is further on, or there are no more: for a guess, fewer.

    Lines count from the end, since an edit seldom adds one below its error.
    """

    def errors(texts: Mapping[str, str], log: BuildLog) -> list[tuple[str, int, str]]:
        return [
            (at.file, at.line - texts.get(at.file, "").count("\n"), each.text)
            if (at := each.place)
            else ("", 0, each.text)
            for each in log.diagnostics
            if each.severity == "error"
        ]

    before, after = errors(sources, log), errors(changed, new)
    if not (before and after) or before[0] in after:
        return False
    return len(after) <= len(before) - is_guess or after[0][0] != before[0][0] or after[0][1] > before[0][1]
