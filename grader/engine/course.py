"""Checks a course's own material: before a batch, so that no student is blamed, and for `grade regress`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import unified_diff
from functools import cached_property, partial
from pathlib import Path

import msgspec

from grader.cache import built_once
from grader.digests import fingerprint
from grader.engine.grading import Grader, examined
from grader.engine.scoring import score
from grader.engine.work import grader_key, warm_up
from grader.formats import limits
from grader.formats.text import decode, read_users_file
from grader.gradebook.store import write_atomically
from grader.intake.upload import read_upload, upload_at
from grader.languages.base import MissingToolchain
from grader.model.errors import GraderError, UsageError, described
from grader.model.findings import Exhibit
from grader.model.messages import Message, joined, msg
from grader.model.result import Item, Result
from grader.rubric.decks import read_deck
from grader.rubric.rubric import Rubric

PASSED = "passed.json"


def check_course(grader: Grader) -> None:
    """Raises `UsageError` for a fault. What has passed once is remembered, and not run again."""
    grader.decks  # noqa: B018 - a bad deck is the course's fault
    require_a_language(grader)
    check_starters(grader)
    if not grader.rubric.model and grader.assignment.needs_model():
        raise _course_fault(
            msg("only a correct solution can show that its files are mapped rightly; name one under `model`")
        )
    if grader.rubric.model:
        model = read_upload(upload_at(Path(grader.rubric.model)))
        depends_on = [grader_key(grader), model.sha256, grader.rubric.items, usable_languages(grader)]
        built_once("model-checked", fingerprint(depends_on), lambda _: _check_model(grader))


def check_starters(grader: Grader, only: str | None = None) -> set[str]:
    """Gives the items that some starter passes, for a rubric that is not built in."""
    passed: set[str] = set()
    with _blaming_the_assignment(grader):
        key = grader_key(grader)
    for language in [only] if only else usable_languages(grader):
        depends_on = [key, language, grader.toolchain(language)]
        found = built_once(
            "starter-checked", fingerprint(depends_on), partial(_check_starter, grader, language)
        )
        if (found / PASSED).exists():
            passed.update(msgspec.json.decode((found / PASSED).read_bytes()))
    return passed


def starter_warnings(grader: Grader, only: str | None = None) -> list[Message]:
    passed = set() if grader.rubric.is_built_in else check_starters(grader, only)
    return [
        msg(
            "Warning: the untouched starter passes {item}, so doing nothing earns its points. "
            "Give it a case that needs some work.",
            item=item,
        )
        for item in scored_items(grader.rubric)
        if item in passed
    ]


def usable_languages(grader: Grader) -> dict[str, str]:
    """Those that are installed, with their toolchains. Nobody may need the others."""
    return {name: toolchain for name in grader.files if (toolchain := grader.toolchain(name))}


def require_a_language(grader: Grader) -> None:
    if not usable_languages(grader):
        try:
            grader.required_toolchain(grader.language(next(iter(grader.files))))
        except MissingToolchain as error:
            raise _course_fault(error.message) from error


def model_result(grader: Grader) -> Result:
    submission = grader.open(upload_at(Path(grader.rubric.model or "")), self_check=True)
    with _blaming_the_assignment(grader):
        return score(grader.examine(submission), grader.rubric, "model")


def scored_items(rubric: Rubric) -> list[str]:
    """The assignment's own that give points."""
    judged = rubric.load_assignment().items()
    return [name for name, item in rubric.items.items() if name in judged and item.points and not item.manual]


def lost_items(result: Result) -> list[Item]:
    return [item for item in result.items if item.outcome in ("failed", "blocked")]


@dataclass(frozen=True)
class DeckReplay:
    """The reference's play of a deck now, beside the golden transcript that lies next to the deck."""

    golden_file: Path
    golden: str | None
    transcript: str

    @property
    def agrees(self) -> bool:
        # Editors add and strip a file's last line end as they please.
        return self.golden is not None and self.golden.rstrip("\n") == self.transcript.rstrip("\n")

    def difference(self) -> Message:
        file = str(self.golden_file)
        if self.golden is None:
            return msg("{file} is missing", file=file)
        golden, now = (text.rstrip("\n").split("\n") for text in (self.golden, self.transcript))
        changes = list(unified_diff(golden, now, lineterm=""))[2:]
        return joined([f"--- {file}", joined(["+++", msg("the reference now")], " "), "\n".join(changes)])

    def update(self) -> None:
        write_atomically(self.golden_file, self.transcript)


@dataclass(frozen=True)
class RubricCheck:
    holds: bool
    text: Message
    exhibits: tuple[Exhibit, ...] = ()


def replay(deck_file: Path, rubric: Rubric) -> DeckReplay:
    deck, golden_file = read_deck(deck_file, rubric), deck_file.with_suffix(".txt")
    golden = None
    if golden_file.exists():
        golden = decode(read_users_file(golden_file, limits.YAML_BYTES), mostly_utf_8=True).text
    return DeckReplay(golden_file, golden, rubric.load_assignment(deck.rules).transcript(deck))


class RubricChecker:
    """The skeleton must lose points, the model must lose none, and some case must reach every item."""

    def __init__(self, grader: Grader) -> None:
        self.grader = grader

    def checks(self) -> Iterator[RubricCheck]:
        require_a_language(self.grader)
        yield from filter(None, map(self.skeleton, usable_languages(self.grader)))
        if self.grader.rubric.model is None:
            return
        yield self.model()
        if self._model_result.status != "graded":
            return
        yield from (self.item(item.id) for item in lost_items(self._model_result))
        if unreached := [item for item in self._model_result.items if _is_unreached(item)]:
            yield RubricCheck(False, msg("No case reaches {items}.", items=_ids(unreached)))
        else:
            yield RubricCheck(True, msg("Every item is reached."))

    def skeleton(self, language: str) -> RubricCheck | None:
        """None if the assignment has none."""
        if not (starter := self.grader.assignment.starter(language)):
            return None
        check_starters(self.grader, only=language)
        result = self.grader.grade(starter, language)
        gets = msg("The {language} skeleton gets {points}", language=language, points=_out_of(result))
        if lost_items(result):
            return RubricCheck(True, joined([gets, "."], ""))
        return RubricCheck(False, msg("{gets}, so doing nothing earns full marks.", gets=gets))

    def model(self) -> RubricCheck:
        result = self._model_result
        if result.status != "graded":
            return RubricCheck(False, msg("The model can't be graded: {cause}", cause=_why_ungraded(result)))
        gets = msg("The model gets {points}", points=_out_of(result))
        if lost := lost_items(result):
            return RubricCheck(False, msg("{gets}; it loses {items}.", gets=gets, items=_ids(lost)))
        return RubricCheck(True, joined([gets, "."], ""))

    def item(self, name: str) -> RubricCheck:
        """The model passes it, on some case."""
        if self._model_result.status != "graded":
            return self.model()
        item = next(item for item in self._model_result.items if item.id == name)
        if item in lost_items(self._model_result):
            reason = item.findings[0].summary if item.findings else item.cause or ""
            return RubricCheck(
                False, joined([name, reason], ": "), item.findings[0].exhibits if item.findings else ()
            )
        if _is_unreached(item):
            return RubricCheck(False, msg("No case reaches {items}.", items=name))
        return RubricCheck(True, item.title)

    @cached_property
    def _model_result(self) -> Result:
        return model_result(self.grader)


def _is_unreached(item: Item) -> bool:
    return item.outcome != "manual" and not item.checked


def _why_ungraded(result: Result) -> Message | str:
    return result.build.first_error() if result.build else result.cause or ""


def _out_of(result: Result) -> Message:
    return msg("{score:g} of {maximum:g}", score=result.auto_score or 0, maximum=result.auto_max)


def _ids(items: list[Item]) -> str:
    return ", ".join(item.id for item in items)


def _check_starter(grader: Grader, language: str, folder: Path) -> None:
    assignment = grader.assignment
    with _blaming_the_assignment(grader):
        if not (starter := assignment.starter(language)):
            return
        with _warming_up(grader), grader.built(assignment, language, starter) as (build, job):
            if job is None:
                raise _course_fault(
                    msg(
                        "its {language} starter does not build: {error}",
                        language=language,
                        error=build.log.first_error(),
                    )
                )
            try:
                assignment.check_course(job)
            except UsageError as error:
                raise _course_fault(error.message) from error
            if not grader.rubric.is_built_in:
                verdicts = examined(assignment, job).verdicts
                passed = [item for item, verdict in verdicts.items() if verdict.outcome == "passed"]
                (folder / PASSED).write_bytes(msgspec.json.encode(passed))


@contextmanager
def _warming_up(grader: Grader) -> Iterator[None]:
    """A machine's first build takes seconds, in which this process would only wait."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(warm_up, grader)
        yield


def _check_model(grader: Grader) -> None:
    result, model = model_result(grader), str(grader.rubric.model)
    if result.status != "graded":
        cause = _why_ungraded(result)
        raise _course_fault(msg("its model {model} can't be graded: {cause}", model=model, cause=cause))
    if lost := lost_items(result):
        raise _course_fault(
            msg("its model {model} loses {items}; `grade regress` says why", model=model, items=_ids(lost))
        )


def _course_fault(cause: Message | str) -> UsageError:
    return UsageError(
        msg("the course's own material is at fault, so nobody was graded: {cause}", cause=cause)
    )


@contextmanager
def _blaming_the_assignment(grader: Grader) -> Iterator[None]:
    try:
        yield
    except (UsageError, OSError):
        raise
    except Exception as error:
        cause = described(error)
        raise (GraderError(cause) if grader.rubric.is_built_in else _course_fault(cause)) from error
