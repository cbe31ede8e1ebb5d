"""Ties the parts together for the grader."""

from collections.abc import Mapping

from grader.assignments.tic_tac_toe import kits
from grader.assignments.tic_tac_toe.rules import Script, TicTacToeRules, items
from grader.judging.assignment import Assignment, Files, Handout, Job, Rule
from grader.model.findings import Diff, Examination
from reference.tic_tac_toe.transcript import transcript


class TicTacToe(Assignment[TicTacToeRules, Script]):
    rules_type = TicTacToeRules
    deck_type = Script

    def files(self) -> Mapping[str, Files]:
        return {language: Files((name,), any_name=True) for language, name in kits.STARTERS.items()}

    def items(self) -> Mapping[str, Rule]:
        return items(self.rules)

    def starter(self, language: str) -> Mapping[str, str]:
        return kits.starter(language, self.rules)

    def kit(self, language: str, handout: Handout) -> Mapping[str, str]:
        return kits.kit(language, self.rules, handout)

    def examine(self, job: Job[Script]) -> Examination:
        # Imported late, as the terminal's libraries are slow to load.
        from grader.assignments.tic_tac_toe.examining import examine

        return examine(job, self.rules)

    def transcript(self, deck: Script) -> str:
        return transcript(deck.moves, deck.starter, self.rules)

    def replay(self, deck: Script, job: Job[Script]) -> Diff:
        from grader.assignments.tic_tac_toe.replay import replay

        return replay(deck, job, self.rules)
