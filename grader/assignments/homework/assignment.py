"""An assignment that a rubric defines, with a check for each item."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace

from grader.assignments.homework import memory
from grader.assignments.homework.case_search import CaseSearch
from grader.assignments.homework.model import names_in, only_language, read_program
from grader.assignments.homework.rules import HomeworkRules
from grader.judging.assignment import DeckT, Files, Handout, Job, Rule, RulesError
from grader.judging.case_search import Catch, Survivor
from grader.judging.checked_assignment import CheckedAssignment
from grader.judging.checks import Check
from grader.languages.registry import LANGUAGES, by_language, language_of
from grader.model.errors import UsageError, did_you_mean
from grader.model.messages import Locale, Message, joined, msg, verbatim
from grader.model.result import BUILD_ITEM
from grader.sandbox.unconfined import Unconfined

HomeworkRulesT = TypeVar("HomeworkRulesT", bound=HomeworkRules)
Example = Sequence[tuple[Message, str]]  # labelled texts


class Homework(CheckedAssignment[HomeworkRulesT, DeckT]):
    # Whether a submission is a whole program, so that a lone file may have any name.
    is_whole_program: ClassVar[bool] = False

    def __init__(self, rules: HomeworkRulesT) -> None:
        super().__init__(rules)
        if BUILD_ITEM in rules.checks:
            problem = msg(
                "{item} passes when a submission builds; give the check another id", item=BUILD_ITEM
            )
            raise RulesError(problem, "checks", BUILD_ITEM)
        self._files = {
            language: Files(tuple(names), any_name=self.is_whole_program and len(names) == 1)
            for language, names in self._names().items()
        }

    @abstractmethod
    def asked(self, item: str) -> Message:
        """How the item is judged, for reports and the handout. It follows the check's `about`."""

    def examples(self) -> Mapping[str, Example]:
        """For the handout, by item."""
        return {}

    def files(self) -> Mapping[str, Files]:
        return self._files

    def items(self) -> Mapping[str, Rule]:
        items = {}
        for item, check in self.rules.checks.items():
            parts = (check.about.strip(), self.asked(item), memory.RULE if check.memory else "")
            title = item.rpartition(".")[2].replace("_", " ").capitalize()
            items[item] = Rule(verbatim(title), joined(filter(None, parts), " "), proof="any")
        return items

    def starter(self, language: str) -> Mapping[str, str]:
        own = self.rules.starter and read_program(self.rules.starter, language)
        return own or self.empty_starter(language)

    def empty_starter(self, language: str) -> Mapping[str, str]:
        """For a rubric that names no starter."""
        kind, names = LANGUAGES[language], self._files[language].required
        units = [name for name in names if name.endswith(kind.syntax.units)]
        files = {name: kind.empty_unit if name in units else "" for name in names}
        if self.is_whole_program:
            main = kind.main_file if kind.main_file in names else (*units, *names)[0]
            files[main] = kind.empty_program.replace("NAME", Path(main).stem)
        return files

    def handout_page(self, language: str, handout: Handout, locale: Locale) -> str:
        return self.kit_writer.render(
            f"handout.{locale}.md",
            locale=locale,
            handout=handout,
            handed_in=self._files[language].required,
            build_terms=LANGUAGES[language](Unconfined(), handout.build).terms(),
            items=self.items(),
            examples=self.examples(),
        )

    def course_files(self) -> tuple[Path, ...]:
        return tuple(path for path in (self.rules.model, self.rules.starter) if path)

    def check_course(self, starter: Job[DeckT]) -> None:
        if any(check.memory for check in self.rules.checks.values()):
            memory.MemoryCheck(starter).require()

    def model_in(self, languages: Collection[str]) -> Path | None:
        if self.rules.model is None or (language := only_language(self.rules.model)) not in languages:
            return None
        files = self._files[language]
        fits = files.any_name or set(files.required) <= set(names_in(self.rules.model))
        return self.rules.model if fits else None

    def rules_taking_model(self) -> HomeworkRulesT | None:
        rules: Any = self.rules
        if rules.model is None:
            return None
        language = only_language(rules.model)
        others = (name for name in rules.files if language_of(name) != language)
        taking: HomeworkRulesT = replace(rules, files=(*others, *read_program(rules.model, language)))
        return taking

    def lost_items(self, job: Job[DeckT], enough: Collection[str]) -> set[str]:
        """No wrong answer is excused in homework, so the first one settles its item."""
        examiner, lost = self.examiner(job), set()
        with examiner.cleanup:
            for check in examiner.judge(examiner.cases()):
                if isinstance(check, Check) and not check.right:
                    lost.add(check.item)
                    if check.item in enough:
                        break
        return lost

    def catch(self, survivor: Survivor) -> Catch | None:
        rules: Any = self.rules
        answering = self if rules.model else type(self)(replace(rules, model=survivor.model))
        search = answering.case_search(survivor, states_answers=rules.model is None)
        return search.run() if search else None

    def case_search(self, survivor: Survivor, states_answers: bool) -> CaseSearch[Any] | None:
        return None

    def public_rules(self, shown: Collection[str]) -> HomeworkRulesT | None:
        rules: Any = self.rules
        checks = {item: check for item, check in rules.checks.items() if item in shown}
        withheld = tuple(item for item in rules.checks if item not in shown)
        return replace(rules, checks=checks, withheld=withheld) if withheld else None

    def require_checks(self, items: Iterable[str]) -> None:
        """For the items that decks name."""
        for item in items:
            if item not in (*self.rules.checks, *self.rules.withheld):
                fix = did_you_mean(item, self.rules.checks)
                raise UsageError(
                    msg("a deck's `item` must name a check, not `{item}`; {fix}", item=item, fix=fix)
                )

    def _names(self) -> Mapping[str, list[str]]:
        """Without `files`, a whole program may be in any language, and the course's own lead."""
        for name in self.rules.files:
            if language_of(name) is None or "/" in name:
                raise RulesError(
                    msg(
                        "`{name}` in `files` is not a source file's name; end one in {suffixes}",
                        name=name,
                        suffixes=", ".join(kind.suffixes[0] for kind in LANGUAGES.values()),
                    ),
                    "files",
                )
        if stated := by_language(self.rules.files):
            return stated
        if not self.is_whole_program:
            raise UsageError(msg("`files` is missing; list what students hand in, such as [answer.py]"))
        own = by_language([*names_in(self.rules.starter), *names_in(self.rules.model)])
        usual = (name for name, kind in LANGUAGES.items() if not kind.only_on_request)
        return {each: [LANGUAGES[each].main_file] for each in (*own, *usual)}
