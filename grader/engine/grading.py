"""Builds one submission and has its assignment examine it."""

import dataclasses
import gc
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from grader.engine.evidence import Evidence
from grader.engine.load_monitor import LoadMonitor
from grader.engine.memory_check import BackgroundSearch, FaultSearch, Recorder, When, lost_items, with_faults
from grader.engine.scoring import score
from grader.engine.workers import available_cores
from grader.intake.opening import open_upload
from grader.intake.submission import PackedUpload, Submission, Upload
from grader.judging.assignment import TEXTS, Assignment, Deck, Job
from grader.languages.base import BadSetting, Build, Driver, Language, MissingToolchain, Program
from grader.languages.registry import LANGUAGES
from grader.model.errors import GraderError, UsageError
from grader.model.findings import Examination
from grader.model.messages import msg
from grader.model.result import Result
from grader.rubric.bundle import Bundle, pack
from grader.rubric.decks import deck_files, read_deck
from grader.rubric.rubric import Reading, Rubric
from grader.sandbox.base import Sandbox
from grader.sandbox.scratch import scratch_folder

Progress = Callable[[int, int], None]


def no_progress(done: int, total: int) -> None:
    pass


class Grader:
    """One rubric on this machine. Make one and grade many submissions with it."""

    def __init__(
        self, rubric: Rubric, sandbox: Sandbox, compiler: Path | None = None, thorough: bool = False
    ) -> None:
        self.rubric = rubric
        self.sandbox = LoadMonitor(inner=sandbox)
        self.compiler = compiler
        self.thorough = thorough
        self.assignment = rubric.load_assignment()
        self.files = {name: self.assignment.files()[name] for name in rubric.languages}
        self._languages: dict[str, Language] = {}
        self._toolchains: dict[str, str | None] = {}

    @cached_property
    def decks(self) -> tuple[Deck, ...]:
        return tuple(read_deck(path, self.rubric) for path in deck_files(self.rubric))

    @cached_property
    def bundle(self) -> Bundle:
        return pack(self.rubric)

    @cached_property
    def course_names(self) -> set[str]:
        return {name for language in self.files for name in self.assignment.driver(language).files}

    def toolchain(self, language: str) -> str | None:
        """None if the language is not installed."""
        if language not in self._toolchains:
            self._toolchains[language] = None
            with suppress(MissingToolchain):
                self._toolchains[language] = self.required_toolchain(self.language(language))
        return self._toolchains[language]

    def required_toolchain(self, language: Language) -> str:
        """With whatever else the assignment needs. Raises `MissingToolchain`."""
        return ", ".join(filter(None, (language.toolchain(), self.assignment.extras().version())))

    def open(
        self, upload: Upload | PackedUpload, *, self_check: bool = False, preferred: Collection[str] = ()
    ) -> Submission:
        return open_upload(
            upload,
            self.files,
            self.assignment.starter,
            self.course_names,
            self_check=self_check,
            preferred=preferred,
            encodings=self.rubric.encodings,
        )

    def language(self, name: str) -> Language:
        if name not in self._languages:
            self._languages[name] = LANGUAGES[name](self.sandbox, self.rubric.build, self.compiler)
        return self._languages[name]

    def grade(self, sources: Mapping[str, str], language: str | None = None) -> Result:
        """Grade clean sources. Without `language`, it is the one whose files these are."""
        submission = Submission(
            sha256="", language=language or self._language_of(sources), sources=dict(sources)
        )
        return score(self.examine(submission), self.rubric, student_id="sources")

    def examine(
        self,
        submission: Submission,
        progress: Progress = no_progress,
        check_memory: When = "never",
        explains: bool = True,
    ) -> Evidence:
        evidence = Evidence.of(submission)
        if submission.status or submission.language is None:
            return evidence
        self.sandbox.rushed.clear()
        try:
            language, offers = self.language(submission.language).with_settings(submission.settings)
        except BadSetting as bad:
            return replace(evidence, status="needs_review", cause=bad.message, offers=(bad.setting,))
        toolchain = self.required_toolchain(language)
        evidence = replace(evidence, compiler=toolchain, sandbox=self.sandbox.name, offers=offers)
        builds: list[Build] = []
        trials: list[_Trial] = []
        when = "thorough" if self.thorough else check_memory
        with ExitStack() as programs:
            early = None
            if when == "always" and available_cores() > 1:
                early = BackgroundSearch(
                    self._search(self.assignment, language, submission.sources, when, programs)
                )
                programs.callback(early.cancel)
            for reading in self.rubric.readings():
                assignment = self.rubric.load_assignment(reading) if reading else self.assignment
                build, job = programs.enter_context(
                    self._built(assignment, language, submission.sources, progress)
                )
                builds.append(build)
                if job is None:
                    continue
                job = dataclasses.replace(job, settings=submission.settings, explains=explains)
                recorder = Recorder(inner=self.sandbox, program=job.program)
                if early and not trials:
                    recorder = dataclasses.replace(recorder, tell=early.offer)
                recorded = dataclasses.replace(job, language=language.running_in(recorder))
                trials.append(_Trial(reading, assignment, job, recorder, examined(assignment, recorded)))
                if not lost_items(trials[-1].examination):
                    break
            begun = early.finish() if early else None
            if trials:
                self._check_memory(trials, when, begun, programs)
        build = next((build for build in builds if build.program), builds[0])
        evidence = replace(
            evidence,
            build=build.log,
            supplied=build.supplied,
            flags=(*evidence.flags, *build.flags),
            examinations=tuple((trial.reading, trial.examination) for trial in trials),
            rushed=bool(self.sandbox.rushed),
        )
        if not trials:
            return self._not_built(evidence, language, build)
        evidence = replace(evidence, offers=(*offers, *trials[0].examination.offers))
        if all(trial.examination.undecided for trial in trials):
            return replace(evidence, status="needs_review", cause=trials[0].examination.undecided)
        return evidence

    def built(
        self, assignment: Assignment[Any, Any], language: str | Language, sources: Mapping[str, str]
    ) -> AbstractContextManager[tuple[Build, Job[Any] | None]]:
        """The build of these sources, and the means to run it if it succeeded."""
        language = self.language(language) if isinstance(language, str) else language
        return self._built(assignment, language, sources, no_progress)

    @contextmanager
    def _built(
        self,
        assignment: Assignment[Any, Any],
        language: Language,
        sources: Mapping[str, str],
        progress: Progress,
    ) -> Iterator[tuple[Build, Job[Any] | None]]:
        driver = driver_of(assignment, language)
        with ExitStack() as folders:
            sources, build = language.build_completed(
                sources, driver, folders.enter_context(scratch_folder())
            )

            @cache
            def debug_build() -> Program | None:
                used = (build.program and build.program.is_fallback and driver.fallback) or driver
                return language.build_for_debugging(sources, used, folders.enter_context(scratch_folder()))

            if build.program is None:
                yield build, None
                return
            job = Job(
                language=language,
                sources=sources,
                program=build.program,
                limits=self.rubric.limits,
                seed=self.rubric.seed,
                decks=self.decks,
                debug_build=debug_build,
                thorough=self.thorough,
                progress=progress,
            )
            yield build, job

    def _not_built(self, evidence: Evidence, language: Language, build: Build) -> Evidence:
        cause = msg("The submission does not build.")
        has_errors = any(each.severity == "error" and each.place for each in build.log.diagnostics)
        driver = driver_of(self.assignment, language)
        if has_errors and (found := language.setting_that_builds(evidence.sources, driver)):
            evidence, cause = replace(evidence, offers=(found[0],)), found[1]
        return replace(
            evidence, status="needs_review" if build.doubt else "build_failed", cause=build.doubt or cause
        )

    def _search(
        self,
        assignment: Assignment[Any, Any],
        language: Language,
        sources: Mapping[str, str],
        when: When,
        folders: ExitStack,
    ) -> FaultSearch:
        # These runs are cut short on purpose, which is no sign of a busy machine.
        language = language.running_in(self.sandbox.inner)
        folder = folders.enter_context(scratch_folder())
        return FaultSearch(language, sources, driver_of(assignment, language), folder, when)

    def _check_memory(
        self, trials: list["_Trial"], when: When, search: FaultSearch | None, folders: ExitStack
    ) -> None:
        """Under the reading that suits the work best. Its faults are those of any reading."""
        best = min(trials, key=lambda trial: len(lost_items(trial.examination)))
        lost_points = any(item in self.rubric.items for item in lost_items(best.examination))
        if when == "never" or best.job.program.is_fallback or (when == "if_points_lost" and not lost_points):
            return
        # A warning is not worth a grade.
        with suppress(GraderError):
            if not (search and best is trials[0] and search.is_of(best.job.sources, best.driver)):
                search = self._search(best.assignment, best.job.language, best.job.sources, when, folders)
            if (faults := search.faults(best.recorder.runs)) and search.checker:
                job = dataclasses.replace(
                    best.job, language=search.language, program=search.checker.neutral, progress=no_progress
                )
                neutral = examined(best.assignment, job) if lost_points else best.examination
                for trial in trials:
                    trial.examination = with_faults(
                        trial.examination, faults, neutral if trial is best else None
                    )

    def _language_of(self, sources: Mapping[str, str]) -> str:
        for name in self.files:
            if any(file.endswith(LANGUAGES[name].suffixes) for file in sources):
                return name
        raise UsageError(msg("none of {sources} is in a language of this rubric", sources=", ".join(sources)))


@dataclasses.dataclass
class _Trial:
    """One reading of the open rulings, while its program still exists."""

    reading: Reading
    assignment: Assignment[Any, Any]
    job: Job[Any]
    recorder: Recorder
    examination: Examination

    @property
    def driver(self) -> Driver:
        return driver_of(self.assignment, self.job.language)


def driver_of(assignment: Assignment[Any, Any], language: Language) -> Driver:
    return dataclasses.replace(assignment.driver(language.name), starter=assignment.starter(language.name))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A trace is a great many small objects in no cycle, and searching them costs a sixth of the judging."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def examined(assignment: Assignment[Any, Any], job: Job[Any]) -> Examination:
    with nullcontext() if job.thorough else _collector_paused():
        examination = assignment.examine(job)
    # Records check no types when they are made, and a wrong one would spoil a stored result.
    try:
        msgspec.convert(msgspec.to_builtins(examination), Examination)
    except (msgspec.ValidationError, TypeError) as error:
        raise GraderError(f"the assignment's examination is malformed: {error}; {TEXTS}") from error
    # An item that nobody judged must not pass for one that a student failed.
    if unjudged := [name for name in assignment.items() if name not in examination.verdicts]:
        raise GraderError(f"the assignment gave no verdict on {', '.join(unjudged)}")
    return examination
