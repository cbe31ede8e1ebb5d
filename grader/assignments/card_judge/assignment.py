from collections.abc import Mapping

from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.calls.caller import Caller
from grader.assignments.calls.tally import tally
from grader.assignments.card_judge.cases import questions
from grader.assignments.card_judge.items import items
from grader.assignments.card_judge.judging import Judge
from grader.assignments.card_judge.misconceptions import misconceptions
from grader.assignments.card_judge.questions import CardJudgeDeck
from grader.judging.assignment import Files, Job, Rule
from grader.model.findings import Diff, Examination
from grader.model.messages import msg
from reference.card_judge.rules import Rules


class CardJudge(CalledAssignment[Rules, CardJudgeDeck]):
    rules_type = Rules
    deck_type = CardJudgeDeck
    rubric_name = "card_judge"
    course_names = ("script.js", "judge.h")

    def files(self) -> Mapping[str, Files]:
        return {
            "javascript": Files(("judge.js",)),
            "python": Files(("judge.py",)),
            "cpp": Files(("judge.cpp",)),
        }

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def examine(self, job: Job[CardJudgeDeck]) -> Examination:
        caller = Caller(job)
        judge = Judge(self.rules, caller)
        asked = [
            *(question for deck in job.decks for question in deck.questions()),
            *questions(job.seed, caller.times),
        ]
        verdicts = tally(
            judge.checks(asked), self.items(), list(misconceptions(self.rules)), judge.second_chance
        )
        return Examination(caller.cases_run, verdicts, caller.flags())

    def transcript(self, deck: CardJudgeDeck) -> str:
        lines = (question.line(question.answer(self.rules)) for question in deck.questions())
        return "\n".join([*deck.heading(), *lines, ""])

    def replay(self, deck: CardJudgeDeck, job: Job[CardJudgeDeck]) -> Diff:
        judge = Judge(self.rules, Caller(job))
        expected, observed = deck.heading(), deck.heading()
        for question, call in judge.ask(list(deck.questions())).items():
            right = judge.is_right(question, call)
            expected.append(question.line(call.value if right else judge.expected_value(question)))
            observed.append(
                judge.caller.fault_line(question.case(self.rules), call)
                if call.fault
                else question.line(call.value)
            )
        return Diff(msg("Each call and its answer"), "\n".join(expected), "\n".join(observed))
