"""The course's own programs. The model is built and run apart from any submission."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.cache import built_once
from grader.digests import files_under, fingerprint, tool_digest
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.judging.assignment import Assignment, Job
from grader.languages.base import Driver, Language, MissingToolchain, Program
from grader.languages.registry import LANGUAGES, BuildBlock, by_language
from grader.model.errors import UsageError, cause_of
from grader.model.messages import Message, joined, msg
from grader.sandbox.choose import best_sandbox
from grader.sandbox.scratch import scratch_folder
from grader.sandbox.unconfined import Unconfined

T = TypeVar("T")
ANSWERS = "answers.json"


class Model(ABC):
    def __init__(self, path: Path, assignment: Assignment[Any, Any], job: Job[Any] | None) -> None:
        """It runs as `job` does: with that sandbox, compiler and limits. `play` and `kit` have no job."""
        self.path = path
        self.language = only_language(path)
        self.sources = read_program(path, self.language)
        self.limits = job.limits if job else assignment.limits
        kind = LANGUAGES[self.language]
        if job:
            self._languages = [kind(job.language.sandbox, job.language.settings, job.language.compiler)]
        else:
            stated, sandbox = msgspec.structs.asdict(assignment.build), best_sandbox() or Unconfined()
            self._languages = [
                kind(sandbox, BuildBlock(**{**stated, **each})) for each in kind.lenient_settings
            ]

    @abstractmethod
    def runner(self) -> AbstractContextManager[Any]:
        """What runs cases on the built model."""

    def failing(self, item: str, about: str, given: str, cause: Message) -> UsageError:
        case = msg("a case of {item}", item=item) if item else msg("the case")
        return UsageError(
            msg(
                "the model {name} fails on {case}, with input {given}: {cause}",
                name=self.path.name,
                case=joined([case, f" ({about[:60]})" if about else ""], ""),
                given=given,
                cause=cause,
            )
        )

    def remembered(self, inputs: object, work_out: Callable[[], T], type: type[T]) -> T:
        """What `work_out` gives, kept where no program can read it. `inputs` is all that it depends on."""

        def keep(folder: Path) -> None:
            folder.chmod(0o700)
            (folder / ANSWERS).write_bytes(msgspec.json.encode(work_out()))

        key = fingerprint([tool_digest(), self._toolchains(), self.sources, self.limits, inputs])
        return msgspec.json.decode((built_once("model-answers", key, keep) / ANSWERS).read_bytes(), type=type)

    @contextmanager
    def built(self, driver: Driver | None = None) -> Iterator[tuple[Language, Program]]:
        self._toolchains()
        for language in self._languages:
            with scratch_folder() as folder:
                build = language.build(self.sources, driver or Driver(), folder)
                if build.program:
                    yield language, build.program
                    return
        error = build.log.first_error()
        raise UsageError(msg("the model {name} does not build: {error}", name=self.path.name, error=error))

    def _toolchains(self) -> list[object]:
        try:
            return [(language.toolchain(), language.settings) for language in self._languages]
        except MissingToolchain as error:
            raise UsageError(
                msg("the model {name} can't run here: {error}", name=self.path.name, error=cause_of(error))
            ) from error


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
    languages = list(by_language(names_in(path)))
    if len(usual := [each for each in languages if not LANGUAGES[each].only_on_request]) == 1:
        return usual[0]
    if len(languages) != 1:
        found = f"programs in {' and '.join(languages)}" if languages else "no source file"
        raise UsageError(
            msg(
                "the model {path} holds {found}; name one program, as a file or a folder",
                path=str(path),
                found=found,
            )
        )
    return languages[0]
