"""All of one program's games, judged together."""

from collections.abc import Sequence

from grader.assignments.tic_tac_toe.judge.charging import charged_once
from grader.assignments.tic_tac_toe.judge.checks import Check
from grader.assignments.tic_tac_toe.judge.misconceptions import explaining
from grader.assignments.tic_tac_toe.judge.moves import Judgement, broke, judge_game, last_words
from grader.assignments.tic_tac_toe.judge.screens import ScreenJudge
from grader.assignments.tic_tac_toe.play.acquaintance import Acquaintance
from grader.assignments.tic_tac_toe.play.record import Game
from reference.tic_tac_toe.rules import EMPTY, Rules


class Bench:
    def __init__(self, games: Sequence[Game], known: Acquaintance, rules: Rules) -> None:
        self.known, self.rules = known, rules
        ended = [game for game in games if self._stopped(game)]
        # A win on the last move teaches nothing, since it may have been taken for a draw.
        wins = [game for game in ended if game.steps[-1].result == "win" and EMPTY in game.steps[-1].after]
        draws = [game for game in ended if game.steps[-1].result == "draw"]
        by_patterns = {text: known.announcer.read(text) for text in map(last_words, (*wins, *draws))}
        known.announcer.learn(map(last_words, wins), map(last_words, draws))
        # An ending that says something, in words that the patterns don't know or mistake.
        self.strange_ending = next(
            (
                news
                for text, said in by_patterns.items()
                if (news := known.announcer.news(text)) and (not said or said != known.announcer.read(text))
            ),
            None,
        )
        self.judgements = [judge_game(game, known, rules) for game in games]
        self.screens = ScreenJudge(self.judgements, known.vocabulary, rules)
        answers = dict.fromkeys(answer for each in self.judgements for answer in each.answers)
        self.misconception = explaining(answers, rules)
        checks = [check for each in self.judgements for check in self._checks(each)]
        self.checks = charged_once(checks, self.misconception, rules)

    def faults_in(self, game: Game) -> list[Check]:
        """Of one more game, by what the others taught."""
        judgement = judge_game(game, self.known, self.rules)
        return [check for check in self._checks(judgement) if check.fault]

    def _checks(self, judgement: Judgement) -> list[Check]:
        return [*map(self.screens.reconsidered, judgement.checks), *self.screens.checks(judgement)]

    def _stopped(self, game: Game) -> bool:
        last, after = game.steps[-1], game.afterwards
        asks_again = not last.outcome and self.known.asks_for_move(last.frame)
        return not (asks_again or broke(last.outcome) or (after and EMPTY in last.after and after.went_on))
