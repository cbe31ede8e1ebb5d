"""`--thorough`: the student's evaluator on every class of five-, six- and seven-card hand."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, islice
from random import Random

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import HAND_SIZE, PokerCase, dealt_to_user, laid_on_the_table
from grader.assignments.seven_poker.cases.schedule import in_series
from grader.assignments.seven_poker.codes import ALL_CODES, listed, stored
from grader.assignments.seven_poker.judge.attribution import Attribution
from grader.assignments.seven_poker.judge.checks import Failure
from grader.assignments.seven_poker.judge.games import JudgedGames
from grader.assignments.seven_poker.judge.hand import TABLE, right_answer, wrong_fields
from grader.model.findings import Flag
from grader.model.messages import msg
from reference.cards import RANKS, SUITS
from reference.seven_poker.hands import RUN

GAMES_A_RUN = 2000
KEPT_AN_ITEM = 20
TAG = "thorough"


def hand_classes(size: int, random: Random) -> Iterator[bytes]:
    """Every multiset of ranks with no flush, and every set of ranks in a flush, in random suits and order."""
    for ranks in combinations_with_replacement(RANKS, size):
        if max((counts := Counter(ranks)).values()) > len(SUITS):
            continue
        while True:
            cards = [
                rank * 8 + suit for rank, count in counts.items() for suit in random.sample(SUITS, count)
            ]
            if max(Counter(card % 8 for card in cards).values()) < RUN:
                break
        yield bytes(random.sample(cards, size))
    for length in range(RUN, size + 1):
        for ranks in combinations(RANKS, length):
            for suit in random.sample(SUITS, 2):
                others = random.sample([card for card in ALL_CODES if card % 8 != suit], size - length)
                yield bytes(random.sample([rank * 8 + suit for rank in ranks] + others, size))


class ThoroughRun:
    def __init__(self, attribution: Attribution) -> None:
        self.attribution, self.job = attribution, attribution.runner.job
        self.failures: list[Failure] = []
        self.six_card_answers: Counter[bool] = Counter()
        self.wrong_six = b""
        self.done = 0

    def run(self) -> tuple[list[Failure], list[Flag]]:
        random, rules = Random(self.job.seed), self.attribution.judge.rules
        fives, sixes, sevens = (list(hand_classes(size, random)) for size in range(RUN, HAND_SIZE + 1))
        self.total = len(fives) + len(sixes) + len(sevens)
        self._play([dealt_to_user(TAG, cards) for cards in sevens + sixes])
        for layout in range(3):
            cases = [next(islice(laid_on_the_table(TAG, cards, rules), layout, None)) for cards in fives]
            shown = self._play(cases)
            fives = [cards for cards in fives if bytes(sorted(cards)) not in shown]
        return self.failures, list(self._six_card_warning())

    def _play(self, cases: list[PokerCase]) -> set[bytes]:
        shown = set()
        alone = len(self.attribution.plan[-1]) == 1 == max(map(len, self.attribution.plan))
        for start in range(0, len(cases), GAMES_A_RUN):
            part = cases[start : start + GAMES_A_RUN]
            judged = self.attribution.more([[case] for case in part] if alone else in_series(part))
            shown |= {
                bytes(sorted(r.cards)) for r in judged.ratings if r.member == TABLE and len(r.cards) == RUN
            }
            self._keep(judged)
            self.done = min(self.done + len(part), self.total)
            self.job.progress(self.done, self.total)
            if self.attribution.runner.hung:  # each further hang would cost time and show nothing new
                break
        return shown

    def _keep(self, judged: JudgedGames) -> None:
        kept = Counter(failure.item for failure in self.failures)
        for failure in judged.failures:
            if failure.section == "hand" and kept[failure.item] < KEPT_AN_ITEM:
                kept[failure.item] += 1
                self.failures.append(failure)
        for game in judged.games:
            for _, step in game.steps_of(wire.VERIFY_CARDS):
                if len(step.hand) == RUN + 1 and not step.ending:
                    right = not wrong_fields(
                        right_answer(step.hand, judged.choices.top_suit, judged.rules.ace_low_straight),
                        stored(step.mine),
                    )
                    self.six_card_answers[right] += 1
                    self.wrong_six = self.wrong_six if right else step.hand

    def _six_card_warning(self) -> Iterator[Flag]:
        """No rule says what `mine` holds at six cards. Where it is kept current, a slip is worth a word."""
        if 0 < self.six_card_answers[False] < self.six_card_answers[True] / 10 and not self.failures:
            message = msg(
                "With six cards, `mine` is wrong for {cards}. This costs no points.",
                cards=listed(self.wrong_six),
            )
            yield Flag("warning", "six_card_hand", message)
