"""The expected outputs. The model runs in its own sandbox, and is gone before a student's starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from grader.assignments.console.rules import Output, Trial
from grader.assignments.console.running import Runner
from grader.assignments.console.sources import only_language, read_program
from grader.cache import built_once
from grader.digests import fingerprint, tool_digest
from grader.judging.assignment import Job
from grader.languages.base import BuildSettings, Driver, MissingToolchain
from grader.languages.registry import LANGUAGES
from grader.model.errors import UsageError
from grader.sandbox.base import Limits
from grader.sandbox.choose import best_sandbox
from grader.sandbox.scratch import scratch_folder
from grader.sandbox.unconfined import Unconfined

ANSWERS = "answers.json"
# `grade play` and `grade kit` know no rubric's `build` block, so a model may be written to any.
_ANY_BUILD = (
    BuildSettings("gnu++98", allow_windows_code=True),
    BuildSettings("c++11", allow_windows_code=True),
)


class Model:
    def __init__(self, path: Path, job: Job[Any] | None) -> None:
        """It runs as `job` does: with that sandbox, compiler and limits."""
        self.path = path
        name = only_language(path)
        self.sources = read_program(path, name)
        self.limits = job.limits if job else Limits()
        sandbox = job.language.sandbox if job else best_sandbox() or Unconfined()
        compiler = job.language.compiler if job else None
        settings = (job.language.settings,) if job else _ANY_BUILD
        self.languages = [LANGUAGES[name](sandbox, each, compiler) for each in settings]

    def answers(self, trials: Sequence[Trial]) -> list[Output]:
        try:
            toolchains = [(language.toolchain(), language.settings) for language in self.languages]
        except MissingToolchain as error:
            raise UsageError(f"the model {self.path.name} can't run here: {error}") from error

        def work_out(folder: Path) -> None:
            folder.chmod(0o700)
            with self.built() as runner:
                (folder / ANSWERS).write_bytes(msgspec.json.encode([self._answer(runner, t) for t in trials]))

        key = fingerprint([tool_digest(), toolchains, self.sources, self.limits, trials])
        cached = built_once("console-answers", key, work_out) / ANSWERS
        return msgspec.json.decode(cached.read_bytes(), type=list[Output])

    @contextmanager
    def built(self) -> Iterator[Runner]:
        for language in self.languages:
            with scratch_folder() as folder:
                build = language.build(self.sources, Driver(), folder)
                if build.program:
                    yield Runner(language, self.sources, build.program, self.limits)
                    return
        raise UsageError(f"the model {self.path.name} does not build: {build.log.first_error()}")

    def _answer(self, runner: Runner, trial: Trial) -> Output:
        run = runner.run(trial)
        if run.fault:
            place = run.crash and run.crash.place
            where = f" ({place.file}:{place.line})" if place else ""
            raise self.fault(trial, f"{run.fault.say()}{where}")
        if trial.dialogue is not None and len(run.output) <= len(trial.dialogue):
            raise self.fault(trial, f"It ends before {trial.dialogue[len(run.output) - 1]!r} is typed.")
        return run.output

    def fault(self, trial: Trial, cause: str) -> UsageError:
        given = repr(trial.input if trial.dialogue is None else list(trial.dialogue))
        case = f"a case of {trial.item}" if trial.item else "the case"
        return UsageError(f"the model {self.path.name} fails on {case}, with input {given[:120]}: {cause}")
