"""Every section's judge, run over one set of games."""

from collections.abc import Sequence
from dataclasses import dataclass

from grader.assignments.seven_poker.judge import hand, printing
from grader.assignments.seven_poker.judge.deal import DealJudge, tables_compared
from grader.assignments.seven_poker.judge.fair_play import judge_conduct
from grader.assignments.seven_poker.judge.faults import judge_faults
from grader.assignments.seven_poker.judge.money import MoneyJudge
from grader.assignments.seven_poker.judge.owed_calls import judge_owed_calls
from grader.assignments.seven_poker.judge.showdown import Showdown, judge_showdowns, showdowns_in
from grader.assignments.seven_poker.judge.shuffle import judge_shuffles, learn_shuffle
from grader.assignments.seven_poker.judge.tally import Failure, Tally
from grader.assignments.seven_poker.output.reading import Reader
from grader.assignments.seven_poker.trace import Played
from reference.seven_poker.rules import Rules


@dataclass(frozen=True)
class Habits:
    """The open choices that only many games reveal, kept for judging a few."""

    top_suit: bool
    early_rand_calls: int
    cards_of_values: bytes


@dataclass
class Evidence:
    games: Sequence[Played]
    tally: Tally
    failures: list[Failure]  # those that count
    readings: list[hand.Reading]
    showdowns: list[Showdown]
    habits: Habits
    broken_members: set[str]
    misjudged: set[int]  # the combinations that the evaluator gets wrong


@dataclass
class Judge:
    rules: Rules
    reader: Reader
    harmless_aid: int = 0

    def __call__(self, games: Sequence[Played], guided: bool, known: Evidence | None = None) -> Evidence:
        """With `known`, these are a few more games of a submission that has been judged on many."""
        rules, tally = self.rules, Tally(self.harmless_aid)
        readings = hand.readings_in(games, rules)
        showdowns = showdowns_in(games, rules, self.reader)
        habits = known.habits if known else Habits(hand.uses_top_suit(readings), *learn_shuffle(games, rules))
        judge_shuffles(games, rules, habits.early_rand_calls, habits.cards_of_values, tally)
        DealJudge(rules, guided, tally).judge(games)
        hand.judge_hands(games, readings, habits.top_suit, tally)
        judge_showdowns(showdowns, rules, tally)
        MoneyJudge(tally).judge(games)
        judge_conduct(games, tally)
        judge_owed_calls(games, tally)
        judge_faults(games, tally)

        failures = tally.trusted_failures()
        misread = list(filter(hand.is_misreading, failures))
        broken = known.broken_members if known else hand.broken_members(misread, readings)
        misjudged = set(known.misjudged if known else ())
        for reading, failure in zip(map(hand.reading_of, misread), misread, strict=True):
            if reading.member not in broken:
                misjudged |= {reading.expected.name, hand.ITEMS.index(failure.item)}
        trusted = not any(
            f.section in ("hand", "showdown") for f in (*failures, *(known.failures if known else ()))
        )
        # With `mine` out of order, the user's own combination can't be expected to print rightly either.
        unsure = set(range(len(hand.ITEMS))) if broken else misjudged
        printing.judge_tables(games, rules, self.reader, trusted, tally)
        printing.judge_results(showdowns, self.reader, unsure, trusted, tally)

        failures = [f for f in tally.trusted_failures() if not _follows_from_hand(f, misjudged)]
        for failure in misread:
            if (member := hand.reading_of(failure).member) in broken:
                failure.item = member
        return Evidence(games, tally, failures, readings, showdowns, habits, broken, misjudged)


def _follows_from_hand(failure: Failure, misjudged: set[int]) -> bool:
    """The student may have evaluated the AIs' tables afresh, where the trace can't see."""
    return failure.item == "deal.leader" and any(
        table.name in misjudged for table in tables_compared(failure)
    )
