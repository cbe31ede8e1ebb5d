"""Runs every section's judge over one set of games."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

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
from grader.assignments.seven_poker.judge.shuffle import judge_shuffles, learn_shuffle, relearn_shuffle
from grader.assignments.seven_poker.output.reading import OutputReader
from grader.assignments.seven_poker.trace import TracedGame
from reference.seven_poker.hands import RUN
from reference.seven_poker.rules import Rules

FEWEST_IN_BULK = 100  # games; fewer are judged sooner step by step

_Finder = Callable[[Witness, Sequence[TracedGame]], list[Showdown]]


class GamesLeft:
    """The games that each section's judge must go through step by step: here, all of them."""

    def __init__(self, games: Sequence[TracedGame]) -> None:
        self.games = games

    def witnesses(self) -> Sequence[TracedGame]:
        """Those that `best_witness` goes by."""
        return self.games

    def votes_for_top_suit(self) -> tuple[int, Sequence[TracedGame]]:
        """The votes that are counted already, and the games of the others."""
        return 0, self.games

    def deals(self, guided: bool) -> Sequence[TracedGame]:
        return self.games

    def ratings(self, top_suit: bool) -> Sequence[TracedGame]:
        return self.games

    def showdowns(self) -> Sequence[TracedGame]:
        return self.games

    def money(self) -> Sequence[TracedGame]:
        return self.games

    def course_calls(self) -> Sequence[TracedGame]:
        return self.games

    def tables(self) -> Sequence[TracedGame]:
        return self.games

    def results(self, misjudged: Collection[int]) -> Sequence[TracedGame]:
        return self.games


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
    choices: OpenChoices
    broken_members: set[str]
    misjudged: set[int]  # the combinations that the evaluator gets wrong
    misjudged_tables: set[int]  # the same, among as few cards as lie face up
    blame: Blame
    _ratings: Callable[[], list[hand.Rating]]
    _showdowns: Callable[[], list[Showdown]]

    # Right work needs neither of these lists.

    @cached_property
    def ratings(self) -> list[hand.Rating]:
        return self._ratings()

    @cached_property
    def showdowns(self) -> list[Showdown]:
        return self._showdowns()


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
        left = games_left(games, rules, self.reader, log)
        showdowns_by = _showdown_finder(rules, self.reader)
        choices = known.choices if known else self._learn(games, left, showdowns_by)
        ratings = partial(hand.ratings_in, rules=rules, mine_is_early=choices.mine_is_early)
        showdowns = partial(showdowns_by, self.witness)
        all_ratings, by_payment = cache(partial(ratings, games)), self.witness != "announcement"

        shuffle = choices.early_rand_calls, choices.cards_of_values
        judge_shuffles(games, rules, *(relearn_shuffle(games, rules, shuffle) if known else shuffle), log)
        DealJudge(rules, guided, log).judge(left.deals(guided))
        hand.judge_hands(games, ratings(left.ratings(choices.top_suit)), choices.top_suit, log)
        judge_showdowns(showdowns(left.showdowns() if by_payment else games), rules, log)
        MoneyJudge(log).judge(left.money())
        judge_course_calls(calling := left.course_calls(), log)
        judge_owed_calls(calling, log)
        blame = judge_faults(games, log, known.blame if known else {}, self.reader)

        failures = log.trusted_failures()
        misrated = list(filter(hand.is_misrating, failures))
        wrong_ratings = list(map(hand.rating_of, misrated))
        broken = known.broken_members if known else hand.broken_members(wrong_ratings, all_ratings)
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
        # Nor can one on which the evaluator crashes or hangs.
        faulty = {hand.ITEMS.index(failure.item) for failure in failures if failure.item in hand.ITEMS}
        unsure = set(range(len(hand.ITEMS))) if broken else misjudged | faulty
        printing.judge_tables(left.tables(), rules, self.reader, trusted, log)
        results = showdowns(left.results(unsure) if by_payment else games)
        printing.judge_results(results, self.reader, unsure, trusted, log)

        failures = [f for f in log.trusted_failures() if not _follows_from_hand(f, misjudged_tables)]
        for rating, failure in zip(wrong_ratings, misrated, strict=True):
            if rating.member in broken:
                failure.item = rating.member
        return JudgedGames(
            rules,
            games,
            log,
            failures,
            choices,
            broken,
            misjudged,
            misjudged_tables,
            blame,
            all_ratings,
            partial(showdowns, games),
        )

    def showdown_of(self, game: TracedGame) -> Showdown | None:
        return next(iter(showdowns_in([game], self.rules, self.reader, self.witness)), None)

    def _learn(self, games: Sequence[TracedGame], left: GamesLeft, showdowns_by: _Finder) -> OpenChoices:
        self.witness = best_witness(showdowns_by("either", left.witnesses()), self.reader)
        early = hand.sets_mine_early(games)
        votes, voters = left.votes_for_top_suit()
        votes += hand.votes_for_top_suit(hand.ratings_in(voters, self.rules, early))
        return OpenChoices(votes > 0, *learn_shuffle(games, self.rules), early)


def _showdown_finder(rules: Rules, reader: OutputReader) -> _Finder:
    """It remembers each game's, since several sections ask."""
    in_game = cache(lambda witness, game: showdowns_in([game], rules, reader, witness))
    return lambda witness, games: [one for game in games for one in in_game(witness, game)]


def games_left(games: Sequence[TracedGame], rules: Rules, reader: OutputReader, log: CheckLog) -> GamesLeft:
    if len(games) < FEWEST_IN_BULK:
        return GamesLeft(games)
    from grader.assignments.seven_poker.bulk.proofs import UnprovedGames

    return UnprovedGames(games, rules, reader, log)


def _follows_from_hand(failure: Failure, misjudged: set[int]) -> bool:
    """The student may have evaluated the AIs' tables afresh, where the trace can't see."""
    return failure.item == "deal.leader" and any(
        table.name in misjudged for table in tables_compared(failure)
    )
