"""The course's own programs, and the model's outputs. The model runs in a sandbox of its own."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from grader.assignments.console.rules import ConsoleCase, Output
from grader.assignments.console.running import CaseRunner
from grader.cache import built_once
from grader.digests import files_under, fingerprint, tool_digest
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.judging.assignment import Files, Job
from grader.languages.base import Driver, MissingToolchain
from grader.languages.registry import LANGUAGES, BuildBlock, by_language, language_of
from grader.model.errors import UsageError, cause_of
from grader.model.messages import msg
from grader.sandbox.base import Limits
from grader.sandbox.choose import best_sandbox
from grader.sandbox.scratch import scratch_folder
from grader.sandbox.unconfined import Unconfined

ANSWERS = "answers.json"


class ModelProgram:
    def __init__(self, path: Path, job: Job[Any] | None) -> None:
        """It runs as `job` does: with that sandbox, compiler and limits."""
        self.path = path
        name = only_language(path)
        self.sources = read_program(path, name)
        self.limits = job.limits if job else Limits()
        sandbox = job.language.sandbox if job else best_sandbox() or Unconfined()
        compiler = job.language.compiler if job else None
        # `grade play` and `grade kit` know no rubric's `build` block, so a model may be written to any.
        lenient = [BuildBlock(**each) for each in LANGUAGES[name].lenient_settings]
        settings = [job.language.settings] if job else lenient
        self.languages = [LANGUAGES[name](sandbox, each, compiler) for each in settings]

    def answers(self, cases: Sequence[ConsoleCase]) -> list[Output]:
        try:
            toolchains = [(language.toolchain(), language.settings) for language in self.languages]
        except MissingToolchain as error:
            raise UsageError(
                msg("the model {name} can't run here: {error}", name=self.path.name, error=cause_of(error))
            ) from error

        def work_out(folder: Path) -> None:
            folder.chmod(0o700)
            with self.built() as runner:
                (folder / ANSWERS).write_bytes(msgspec.json.encode([self.answer(runner, t) for t in cases]))

        key = fingerprint([tool_digest(), toolchains, self.sources, self.limits, cases])
        cached = built_once("console-answers", key, work_out) / ANSWERS
        return msgspec.json.decode(cached.read_bytes(), type=list[Output])

    @contextmanager
    def built(self) -> Iterator[CaseRunner]:
        for language in self.languages:
            with scratch_folder() as folder:
                build = language.build(self.sources, Driver(), folder)
                if build.program:
                    yield CaseRunner(language, self.sources, build.program, self.limits)
                    return
        raise UsageError(
            msg(
                "the model {name} does not build: {error}",
                name=self.path.name,
                error=build.log.first_error(),
            )
        )

    def answer(self, runner: CaseRunner, deck: ConsoleCase) -> Output:
        run = runner.run(deck)
        if run.fault:
            place = run.crash and run.crash.place
            where = f" ({place.file}:{place.line})" if place else ""
            raise self.fault(deck, f"{run.fault.say()}{where}")
        if deck.dialogue is not None and len(run.output) <= len(deck.dialogue):
            raise self.fault(deck, f"It ends before {deck.dialogue[len(run.output) - 1]!r} is typed.")
        return run.output

    def fault(self, deck: ConsoleCase, cause: str) -> UsageError:
        given = repr(deck.input if deck.dialogue is None else list(deck.dialogue))
        case = f"a case of {deck.item}" if deck.item else "the case"
        return UsageError(
            msg(
                "the model {name} fails on {case}, with input {given}: {cause}",
                name=self.path.name,
                case=case,
                given=given[:120],
                cause=cause,
            )
        )


def names_in(path: Path | None) -> list[str]:
    return [file.name for file in files_under(path)] if path else []


def read_program(path: Path, language: str) -> dict[str, str]:
    """One file, or those of one language in a folder. They are built side by side, as a submission's are."""
    own = by_language(names_in(path)).get(language, ())
    return {
        file.name: decode(read_users_file(file, limits.SOURCE_BYTES)).text
        for file in files_under(path)
        if file.name in own
    }


def only_language(path: Path) -> str:
    if len(languages := list(by_language(names_in(path)))) != 1:
        found = f"programs in {' and '.join(languages)}" if languages else "no source file"
        raise UsageError(
            msg(
                "the model {path} holds {found}; name one program, as a file or a folder",
                path=str(path),
                found=found,
            )
        )
    return languages[0]


def expected_files(names: tuple[str, ...], first: Iterable[str]) -> dict[str, Files]:
    """Without `names`, any language will do, and those in `first` lead. A lone file may be named freely."""
    for name in names:
        if language_of(name) is None or "/" in name:
            suffixes = ", ".join(kind.suffixes[0] for kind in LANGUAGES.values())
            raise UsageError(
                msg(
                    "`{name}` in `files` is not a source file's name; end one in {suffixes}",
                    name=name,
                    suffixes=suffixes,
                )
            )
    usual = (name for name, kind in LANGUAGES.items() if not kind.only_on_request)
    groups = by_language(names) or {each: [LANGUAGES[each].main_file] for each in (*first, *usual)}
    return {language: Files(tuple(own), any_name=len(own) == 1) for language, own in groups.items()}


def empty_program(language: str, files: Files) -> dict[str, str]:
    kind = LANGUAGES[language]
    main = next((name for name in files.required if name.endswith(kind.syntax.units)), files.required[0])
    text = kind.empty_program.replace("NAME", Path(main).stem)
    return {**dict.fromkeys(files.required, ""), main: text}
