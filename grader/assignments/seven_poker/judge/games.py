"""Runs every section's judge over one set of games."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.assignments.seven_poker.judge import hand, printing
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure
from grader.assignments.seven_poker.judge.deal import DealJudge, tables_compared
from grader.assignments.seven_poker.judge.fair_play import judge_course_calls, judge_owed_calls
from grader.assignments.seven_poker.judge.faults import Blame, judge_faults
from grader.assignments.seven_poker.judge.money import MoneyJudge
from grader.assignments.seven_poker.judge.showdown import Showdown, judge_showdowns, showdowns_in
from grader.assignments.seven_poker.judge.shuffle import judge_shuffles, learn_shuffle
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.trace import PlayedGame
from reference.seven_poker.rules import Rules


@dataclass(frozen=True)
class OpenChoices:
    """The open choices that only many games reveal, kept for judging a few."""

    top_suit: bool
    early_rand_calls: int
    cards_of_values: bytes


@dataclass
class JudgedGames:
    rules: Rules
    games: Sequence[PlayedGame]
    log: CheckLog
    failures: list[Failure]  # those that count
    ratings: list[hand.Rating]
    showdowns: list[Showdown]
    choices: OpenChoices
    broken_members: set[str]
    misjudged: set[int]  # the combinations that the evaluator gets wrong
    blame: Blame


@dataclass
class GamesJudge:
    rules: Rules
    reader: OutputReader
    harmless_aid: int = 0

    def __call__(
        self, games: Sequence[PlayedGame], guided: bool, known: JudgedGames | None = None
    ) -> JudgedGames:
        """With `known`, these are a few more games of a submission that has been judged on many."""
        rules, log = self.rules, CheckLog(self.harmless_aid)
        ratings = hand.ratings_in(games, rules)
        showdowns = showdowns_in(games, rules, self.reader)
        choices = (
            known.choices if known else OpenChoices(hand.uses_top_suit(ratings), *learn_shuffle(games, rules))
        )
        judge_shuffles(games, rules, choices.early_rand_calls, choices.cards_of_values, log)
        DealJudge(rules, guided, log).judge(games)
        hand.judge_hands(games, ratings, choices.top_suit, log)
        judge_showdowns(showdowns, rules, log)
        MoneyJudge(log).judge(games)
        judge_course_calls(games, log)
        judge_owed_calls(games, log)
        blame = judge_faults(games, log, known.blame if known else {})

        failures = log.trusted_failures()
        misrated = list(filter(hand.is_misrating, failures))
        broken = known.broken_members if known else hand.broken_members(misrated, ratings)
        misjudged = set(known.misjudged if known else ())
        for rating, failure in zip(map(hand.rating_of, misrated), misrated, strict=True):
            if rating.member not in broken:
                misjudged |= {rating.expected.name, hand.ITEMS.index(failure.item)}
        trusted = not any(
            f.section in ("hand", "showdown") for f in (*failures, *(known.failures if known else ()))
        )
        # With `mine` out of order, the user's own combination can't be expected to print rightly either.
        unsure = set(range(len(hand.ITEMS))) if broken else misjudged
        printing.judge_tables(games, rules, self.reader, trusted, log)
        printing.judge_results(showdowns, self.reader, unsure, trusted, log)

        failures = [f for f in log.trusted_failures() if not _follows_from_hand(f, misjudged)]
        for failure in misrated:
            if (member := hand.rating_of(failure).member) in broken:
                failure.item = member
        return JudgedGames(rules, games, log, failures, ratings, showdowns, choices, broken, misjudged, blame)

    def showdown_of(self, game: PlayedGame) -> Showdown | None:
        return next(iter(showdowns_in([game], self.rules, self.reader)), None)


def _follows_from_hand(failure: Failure, misjudged: set[int]) -> bool:
    """The student may have evaluated the AIs' tables afresh, where the trace can't see."""
    return failure.item == "deal.leader" and any(
        table.name in misjudged for table in tables_compared(failure)
    )
