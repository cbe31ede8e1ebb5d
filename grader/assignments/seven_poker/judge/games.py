"""Runs every section's judge over one set of games."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.assignments.seven_poker.codes import NOTHING
from grader.assignments.seven_poker.judge import hand, printing
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure
from grader.assignments.seven_poker.judge.deal import DealJudge, tables_compared
from grader.assignments.seven_poker.judge.fair_play import judge_course_calls, judge_owed_calls
from grader.assignments.seven_poker.judge.faults import Blame, judge_faults
from grader.assignments.seven_poker.judge.money import MoneyJudge
from grader.assignments.seven_poker.judge.showdown import (
    Showdown,
    Witness,
    best_witness,
    judge_showdowns,
    showdowns_in,
)
from grader.assignments.seven_poker.judge.shuffle import judge_shuffles, learn_shuffle
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.trace import TracedGame
from reference.seven_poker.hands import RUN
from reference.seven_poker.rules import Rules


@dataclass(frozen=True)
class OpenChoices:
    """The open choices that only many games reveal, kept for judging a few."""

    top_suit: bool
    early_rand_calls: int
    cards_of_values: bytes
    mine_is_early: bool


@dataclass
class JudgedGames:
    rules: Rules
    games: Sequence[TracedGame]
    log: CheckLog
    failures: list[Failure]  # those that count
    ratings: list[hand.Rating]
    showdowns: list[Showdown]
    choices: OpenChoices
    broken_members: set[str]
    misjudged: set[int]  # the combinations that the evaluator gets wrong
    misjudged_tables: set[int]  # the same, among as few cards as lie face up
    blame: Blame


@dataclass
class GamesJudge:
    rules: Rules
    reader: OutputReader
    harmless_aid: int = 0
    witness: Witness = "either"

    def __call__(
        self, games: Sequence[TracedGame], guided: bool, known: JudgedGames | None = None
    ) -> JudgedGames:
        """With `known`, these are a few more games of a submission that has been judged on many."""
        rules, log = self.rules, CheckLog(self.harmless_aid)
        early = known.choices.mine_is_early if known else hand.sets_mine_early(games)
        ratings = hand.ratings_in(games, rules, early)
        showdowns = self._showdowns(games, learn=not known)
        choices = (
            known.choices
            if known
            else OpenChoices(hand.uses_top_suit(ratings), *learn_shuffle(games, rules), early)
        )
        judge_shuffles(games, rules, choices.early_rand_calls, choices.cards_of_values, log)
        DealJudge(rules, guided, log).judge(games)
        hand.judge_hands(games, ratings, choices.top_suit, log)
        judge_showdowns(showdowns, rules, log)
        MoneyJudge(log).judge(games)
        judge_course_calls(games, log)
        judge_owed_calls(games, log)
        blame = judge_faults(games, log, known.blame if known else {}, self.reader)

        failures = log.trusted_failures()
        misrated = list(filter(hand.is_misrating, failures))
        wrong_ratings = list(map(hand.rating_of, misrated))
        broken = known.broken_members if known else hand.broken_members(wrong_ratings, ratings)
        misjudged = set(known.misjudged if known else ())
        misjudged_tables = set(known.misjudged_tables if known else ())
        for rating, failure in zip(wrong_ratings, misrated, strict=True):
            if rating.member not in broken:
                names = {rating.expected.name, hand.ITEMS.index(failure.item)}
                misjudged |= names
                if len(rating.cards) <= RUN and rating.observed != NOTHING:
                    misjudged_tables |= names
        trusted = not any(
            f.section in ("hand", "showdown") for f in (*failures, *(known.failures if known else ()))
        )
        # With `mine` out of order, the user's own combination can't be expected to print rightly either.
        unsure = set(range(len(hand.ITEMS))) if broken else misjudged
        printing.judge_tables(games, rules, self.reader, trusted, log)
        printing.judge_results(showdowns, self.reader, unsure, trusted, log)

        failures = [f for f in log.trusted_failures() if not _follows_from_hand(f, misjudged_tables)]
        for rating, failure in zip(wrong_ratings, misrated, strict=True):
            if rating.member in broken:
                failure.item = rating.member
        return JudgedGames(
            rules,
            games,
            log,
            failures,
            ratings,
            showdowns,
            choices,
            broken,
            misjudged,
            misjudged_tables,
            blame,
        )

    def showdown_of(self, game: TracedGame) -> Showdown | None:
        return next(iter(self._showdowns([game])), None)

    def _showdowns(self, games: Sequence[TracedGame], learn: bool = False) -> list[Showdown]:
        if learn:
            found = showdowns_in(games, self.rules, self.reader)
            self.witness = best_witness(found, self.reader)
            if self.witness == "either":
                return found
        return showdowns_in(games, self.rules, self.reader, self.witness)


def _follows_from_hand(failure: Failure, misjudged: set[int]) -> bool:
    """The student may have evaluated the AIs' tables afresh, where the trace can't see."""
    return failure.item == "deal.leader" and any(
        table.name in misjudged for table in tables_compared(failure)
    )
