from collections.abc import Mapping

from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.calls.caller import Caller
from grader.assignments.calls.tally import tally
from grader.assignments.special_blackjack.cases import games
from grader.assignments.special_blackjack.decks import BlackjackDeck
from grader.assignments.special_blackjack.items import items
from grader.assignments.special_blackjack.judging import Judge, reference_turns
from grader.assignments.special_blackjack.misconceptions import misconceptions
from grader.assignments.special_blackjack.walking import game_case, line, walk
from grader.judging.assignment import Files, Job, Rule
from grader.model.findings import Diff, Examination
from grader.model.messages import msg
from reference.numbered_cards import names_of, parse_numbers
from reference.special_blackjack.game import AUTOMATIC, BUTTONS, play
from reference.special_blackjack.rules import Rules


class SpecialBlackjack(CalledAssignment[Rules, BlackjackDeck]):
    rules_type = Rules
    deck_type = BlackjackDeck
    rubric_name = "special_blackjack"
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

    def examine(self, job: Job[BlackjackDeck]) -> Examination:
        caller = Caller(job)
        decks = [(f"deck {number}", deck.plan(self.rules)) for number, deck in enumerate(job.decks)]
        judge = Judge(self.rules, caller, [*games(self.rules, job.seed, caller.times), *decks], self.items())
        verdicts = tally(judge.checks(), judge.items, list(misconceptions(self.rules)), judge.second_chance)
        return Examination(caller.cases_run, verdicts, caller.flags())

    def transcript(self, deck: BlackjackDeck) -> str:
        plan = deck.plan(self.rules)
        turns = reference_turns(plan, list(play(plan, self.rules)), self.rules)
        return "".join(f"{line(turn, turn.expected)}\n" for turn in turns)

    def replay(self, deck: BlackjackDeck, job: Job[BlackjackDeck]) -> Diff:
        caller, plan = Caller(job), deck.plan(self.rules)
        case = game_case("deck", plan)
        turns = list(walk(plan, caller.run([case])[0], self.rules))
        observed = (
            line(turn, turn.observed) if turn.observed else caller.fault_line(case, turn.call)
            for turn in turns
        )
        return Diff(
            msg("Each call, from the state that your code left"),
            "\n".join(line(turn, turn.mended()) for turn in turns),
            "\n".join(observed),
        )
