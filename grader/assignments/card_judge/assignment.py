"""Card Judge, as the engine sees it."""

from collections.abc import Mapping

from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.card_judge.decks import CardJudgeDeck
from grader.assignments.card_judge.examiner import CardJudgeExaminer
from grader.assignments.card_judge.items import items
from grader.judging.assignment import Files, Job, Rule
from reference.card_judge.rules import Rules


class CardJudge(CalledAssignment[Rules, CardJudgeDeck]):
    rules_type = Rules
    deck_type = CardJudgeDeck
    rubric_name = "card_judge"
    one_game = (b"", b"poker_winner(p0, p1) =")
    course_names = ("script.js", "judge.h")

    def files(self) -> Mapping[str, Files]:
        return {
            "javascript": Files(("judge.js",)),
            "python": Files(("judge.py",)),
            "cpp": Files(("judge.cpp",)),
        }

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def examiner(self, job: Job[CardJudgeDeck]) -> CardJudgeExaminer:
        return CardJudgeExaminer(self, job)

    def transcript(self, deck: CardJudgeDeck) -> str:
        lines = (question.line(question.answer(self.rules)) for question in deck.questions())
        return "\n".join([*deck.heading(), *lines, ""])
