"""Special Blackjack, as the engine sees it."""

from collections.abc import Mapping

from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.special_blackjack.decks import BlackjackDeck
from grader.assignments.special_blackjack.examiner import BlackjackExaminer
from grader.assignments.special_blackjack.items import items
from grader.assignments.special_blackjack.play import line, reference_turns
from grader.judging.assignment import Files, Job, Rule
from reference.numbered_cards import names_of, parse_numbers
from reference.special_blackjack.game import AUTOMATIC, BUTTONS, play
from reference.special_blackjack.rules import Rules


class SpecialBlackjack(CalledAssignment[Rules, BlackjackDeck]):
    rules_type = Rules
    deck_type = BlackjackDeck
    rubric_name = "special_blackjack"
    one_game = (b"bet 10\ndeal\nstand\n", b"settle: ")
    course_names = ("script.js", "flow.js", "flow.py", "course.h", "flow.h", "flow.cpp")

    def files(self) -> Mapping[str, Files]:
        suffixes = {"javascript": "js", "python": "py", "cpp": "cpp"}
        return {language: Files((f"special_bj.{suffix}",)) for language, suffix in suffixes.items()}

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def template_values(self) -> Mapping[str, object]:
        specials = parse_numbers(self.rules.special_cards)
        return {
            "buttons": BUTTONS,
            "automatic": AUTOMATIC,
            "specials": specials,
            "special_names": names_of(specials),
        }

    def examiner(self, job: Job[BlackjackDeck]) -> BlackjackExaminer:
        return BlackjackExaminer(self, job)

    def transcript(self, deck: BlackjackDeck) -> str:
        plan = deck.plan(self.rules)
        turns = reference_turns(plan, list(play(plan, self.rules)), self.rules)
        return "".join(f"{line(turn, turn.expected)}\n" for turn in turns)
