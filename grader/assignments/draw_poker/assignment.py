from collections.abc import Mapping

from grader.assignments.calls.assignment import CalledAssignment
from grader.assignments.calls.caller import Caller
from grader.assignments.calls.tally import tally
from grader.assignments.draw_poker.cases import games
from grader.assignments.draw_poker.decks import DrawDeck
from grader.assignments.draw_poker.items import items
from grader.assignments.draw_poker.judging import Judge
from grader.assignments.draw_poker.misconceptions import misconceptions
from grader.assignments.draw_poker.rulings import rulings
from grader.assignments.draw_poker.walking import (
    Turn,
    as_written,
    call_text,
    expected_after,
    line,
    reference_play,
    walk,
)
from grader.judging.assignment import Files, Job, Rule
from grader.model.findings import Diff, Examination
from grader.model.messages import msg
from reference.draw_poker.rules import Rules


class DrawPoker(CalledAssignment[Rules, DrawDeck]):
    rules_type = Rules
    deck_type = DrawDeck
    rubric_name = "draw_poker"

    def files(self) -> Mapping[str, Files]:
        return {
            "java": Files(("Poker3.java", "Player.java")),
            "python": Files(("poker3.py",)),
            "cpp": Files(("poker3.cpp",), ("poker3.h",)),
        }

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def examine(self, job: Job[DrawDeck]) -> Examination:
        caller = Caller(job)
        decks = [(f"deck {number}", deck) for number, deck in enumerate(job.decks)]
        judge = Judge(self.rules, caller, [*games(job.seed, caller.times), *decks])
        verdicts = tally(judge.checks(), self.items(), list(misconceptions(self.rules)), judge.second_chance)
        return Examination(caller.cases_run, verdicts, caller.flags())

    def transcript(self, deck: DrawDeck) -> str:
        return "".join(f"{line(call, state)}\n" for call, state in reference_play(deck, self.rules))

    def replay(self, deck: DrawDeck, job: Job[DrawDeck]) -> Diff:
        caller, case = Caller(job), deck.case("deck")
        turns = list(walk(deck, caller.run([case])[0]))
        observed = (
            line(turn.call, turn.after) if turn.after else caller.fault_line(case, as_written(turn.call))
            for turn in turns
        )
        label = msg("Each call, from the state that your code left")
        return Diff(label, "\n".join(map(self._line_asked_for, turns)), "\n".join(observed))

    def _line_asked_for(self, turn: Turn) -> str:
        broken = [ruling for ruling in rulings(turn, self.rules) if ruling.complaint]
        if turn.after and not broken:
            return line(turn.call, turn.after)
        if broken and turn.dealt and turn.call.function not in ("load", "lay", "deal", "change"):
            state = turn.before if turn.call.function in ("betOne", "pay") else turn.dealt
            return line(turn.call, expected_after(turn.call, state, self.rules))
        # Where chance decides, there is no one right line.
        complaints = (ruling.complaint.say() for ruling in broken if ruling.complaint and turn.after)
        return f"{call_text(turn.call):22} [{' '.join(complaints) or 'returns'}]"
