"""Decides who may enter the tournament, and plays each entry."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.engine.grading import Grader, Progress
from grader.engine.work import Setup, grader_of
from grader.engine.workers import Lost, Workers
from grader.gradebook.grade import Grade
from grader.judging.assignment import Contest
from grader.languages.base import MissingToolchain
from grader.model.errors import GraderError, UsageError
from grader.model.messages import Message, msg, translatable
from grader.report.scores import STATUSES
from grader.rubric.rubric import Rubric
from grader.tournament.standings import Baseline, Gains, SetApart, Standings, estimate, ranked


@dataclass(frozen=True)
class _Task:
    setup: Setup
    student_id: str
    language: str
    sources: Mapping[str, str]
    seed: str
    games: int


def contest_of(rubric: Rubric) -> Contest:
    if contest := rubric.load_assignment().contest():
        return contest
    raise UsageError(msg("{title} has no strategies to rank", title=translatable(rubric.title)))


def run_tournament(
    grader: Grader, grades: Sequence[Grade], seed: str, games: int, workers: Workers, progress: Progress
) -> Standings:
    contest, setup = contest_of(grader.rubric), Setup.of(grader)
    set_apart: list[SetApart] = []
    tasks: list[_Task] = []
    for grade in grades:
        result = grade.result
        if apart := exclusion(grade, contest):
            set_apart.append(apart)
        else:
            tasks.append(_Task(setup, result.student_id, result.language or "", result.sources, seed, games))

    gains: dict[str, Gains] = {}
    for done, (task, answer) in enumerate(workers.map(_work, tasks), 1):
        # Ranks and points depend on every entry, so none may drop out by the tool's fault.
        if isinstance(answer, Lost):
            raise GraderError(
                msg(
                    "every worker died playing {student}; the standings are unchanged",
                    student=task.student_id,
                )
            )
        if isinstance(answer, Message):
            set_apart.append(SetApart(task.student_id, answer))
        else:
            gains[task.student_id] = answer
        progress(done, len(tasks))

    baselines, max_points = contest.baselines(seed, games), grader.rubric.tournament.points
    return Standings(
        seed=seed,
        games=games,
        max_points=max_points,
        baselines=tuple(Baseline(name, estimate(each)) for name, each in baselines),
        entries=ranked(gains, baselines[0][1], max_points),
        set_apart=tuple(sorted(set_apart, key=lambda each: each.student_id)),
    )


def play_entry(
    grader: Grader, language: str, sources: Mapping[str, str], seed: str, games: int
) -> Gains | Message:
    """One entry's gain in each game, or why it could not finish."""
    with grader.built(grader.assignment, language, sources) as (_, job):
        if job is None:
            raise UsageError(msg("it was graded, but does not build now; run `grade batch` again first"))
        return contest_of(grader.rubric).play(replace(job, seed=seed), games)


def _work(task: _Task) -> Gains | Message:
    try:
        return play_entry(grader_of(task.setup), task.language, task.sources, task.seed, task.games)
    except (UsageError, MissingToolchain) as error:
        raise UsageError(
            msg("can't play {student}: {error}", student=task.student_id, error=error.message)
        ) from error


def exclusion(grade: Grade, contest: Contest) -> SetApart | None:
    result = grade.result
    if result.status != "graded":
        pending = result.status not in ("missing", "build_failed")
        return SetApart(result.student_id, STATUSES[result.status], pending)
    broken = [
        item.id
        for item in result.items
        if item.id.partition(".")[0] in contest.sections
        and item.outcome in ("failed", "blocked")
        and not (item.id in grade.awards and grade.awards[item.id].points >= item.max_points)
    ]
    return (
        SetApart(result.student_id, msg("Did not pass {items}", items=", ".join(broken))) if broken else None
    )
