"""Decides which item each failure is charged to, playing more games where that takes it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.cases.case import HAND_SIZE, PokerCase, Series, dealt_to_user
from grader.assignments.seven_poker.cases.schedule import DEBT, TWIN
from grader.assignments.seven_poker.cases.situations import HANDS
from grader.assignments.seven_poker.codes import NOTHING
from grader.assignments.seven_poker.judge import hand
from grader.assignments.seven_poker.judge.checks import PROVEN, Failure
from grader.assignments.seven_poker.judge.fair_play import PEEKING, peeking, twins_in
from grader.assignments.seven_poker.judge.faults import is_fault
from grader.assignments.seven_poker.judge.games import GamesJudge, JudgedGames
from grader.assignments.seven_poker.judge.hand import Rating, is_misrating, rating_of
from grader.assignments.seven_poker.judge.showdown import CATEGORY, LIVING, is_wrong_winner
from grader.assignments.seven_poker.runner import DriverRunner
from grader.assignments.seven_poker.trace import TracedGame, events_in
from reference.seven_poker.hands import Condition
from reference.seven_poker.rules import USER

RERUNS_AN_ITEM = 6
PROBES_AN_ITEM = 16
TRIAL_GAMES = 20
CONTROL_GAMES = 40
GAMES_ALONE = 700
WIDESPREAD = 0.02  # of the games
MOSTLY_RIGHT, OFTEN_RIGHT, CONTESTS_THAT_SHOW_SKILL = 0.6, 0.3, 20


def by_item(failures: Iterable[Failure]) -> dict[str, list[Failure]]:
    grouped: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        grouped[failure.item].append(failure)
    return grouped


def spread(failures: Sequence[Failure], count: int) -> list[Failure]:
    """A few, from as many different situations as possible."""
    seen: dict[str, int] = defaultdict(int)
    turns = []
    for failure in failures:
        seen[failure.game.case.tag] += 1
        turns.append(seen[failure.game.case.tag])
    return [failures[index] for index in sorted(range(len(failures)), key=turns.__getitem__)[:count]]


class Attribution:
    def __init__(
        self, runner: DriverRunner, judge: GamesJudge, plan: Sequence[Series], games: list[TracedGame]
    ) -> None:
        self.runner, self.judge, self.plan = runner, judge, plan
        games = self._stack_deck_if_deals_fail(games)
        self.in_series = self.judged = judge(games, runner.guided)
        self.carried: set[str] = set()  # items that fail only through what an earlier game left behind
        self.stale: set[str] = set()  # the same, unless the games were played again alone
        self.excused: list[Failure] = []  # wrong winners that follow from a wrong evaluator
        self._guilty: set[str] = set()  # the items with a wrong winner that does not

    def settle(self) -> list[Failure]:
        """The failures to charge, each under its final item."""
        carried = self._carried_over()
        self._choose_how_to_keep_user_in()
        self._test_the_revival()
        self.judged.failures = [f for f in self.judged.failures if f.item not in self.stale]
        failures = [f for f in self.judged.failures if f.section != "series"]
        failures += self._rate_laid_out_hands()
        of_series = [
            f for f in self.in_series.failures if f.section == "series" and not _follows_earlier_fault(f)
        ]
        return [*self._excuse_winners(failures), *of_series, *carried, *self._peeks()]

    def more(self, series: Iterable[Series]) -> JudgedGames:
        return self.judge(self.runner.play(series), self.runner.guided, self.judged)

    def replay(self, series: list[Series], charged: Sequence[Failure]) -> tuple[JudgedGames, list[Failure]]:
        """A few more games, with each failure under the item that `settle` would give it."""
        items = {failure.item for failure in charged}
        judged = self.more(series)
        if self.runner.guided and not judged.failures:  # a stacked deck hides which card is taken
            judged = self.judge(replace(self.runner, guided=False).play(series), False, self.judged)
        failures = []
        for failure in judged.failures:
            if failure.game.case.laid_out and failure.section != "hand":
                continue
            if failure.game.earlier and failure.item in self.carried:
                failure = _in_series(failure)
            # A few games can't show whether help, an earlier fault or the evaluator is the cause.
            excusable = self.excused and is_wrong_winner(failure)
            if failure.item in items or not (failure.step.aid or failure.section == "series" or excusable):
                failures.append(failure)
        if PEEKING in items:
            asked = judged.games
            if self.runner.keeping != wire.REVIVE:
                asked = replace(self.runner, keeping=wire.REVIVE).play(series)
            failures += filter(None, (peeking(one, other) for one, other in pairwise(asked)))
        return judged, failures

    def needed_help(self) -> bool:
        """Whether many games went on only because the driver repaired or survived something."""
        decks = {
            f.game for f in self.in_series.failures if f.section == "shuffle" and f.item != "shuffle.order"
        }
        games = self.in_series.games
        faulty = {game for game, _, step in events_in(games) if step.ending}
        helped = len(decks | faulty | {game for game in games if game.aid & wire.REPAIRED})
        return self.runner.guided or helped > len(games) / 4

    def compares_well(self) -> bool:
        """Whether the right seat wins where the evaluator's mistakes have no part."""
        judged = self.judged
        contests = [one for one in judged.showdowns if one.runner_up is not None and one.chosen is not None]
        wrong = {failure.game for failure in self.excused if failure.item not in {LIVING, *self._guilty}}
        user_unsure = hand.MINE in judged.broken_members
        sound = [
            one
            for one in contests
            if not (user_unsure and USER in one.before.living)
            and judged.misjudged.isdisjoint(
                one.game.condition_of(one.before.hands[s]).name for s in one.before.living
            )
        ]
        winners = {one.winner for one in sound if one.chosen == one.winner}
        if (
            len(sound) >= CONTESTS_THAT_SHOW_SKILL
            and len(winners) > 1
            and len(wrong & {one.game for one in sound}) < len(sound) / 10
        ):
            return True
        if user_unsure and not judged.misjudged:
            contests = [one for one in contests if USER not in (one.winner, one.chosen)]
        # Code that compares nothing gives every game to the first seat, or to the last.
        groups = (
            (contests, MOSTLY_RIGHT),
            *(
                ([one for one in contests if one.winner != one.before.living[end]], OFTEN_RIGHT)
                for end in (0, -1)
            ),
        )
        return all(
            sum(one.chosen == one.winner for one in group) > share * len(group) for group, share in groups
        )

    def _again(self) -> JudgedGames:
        return self.judge(self.runner.play(self.plan), self.runner.guided)

    def _carried_over(self) -> list[Failure]:
        """A failure that is seen only after a first game, and passes alone, belongs to `series`."""
        judged = self.judged
        late = {
            item: [failure for failure in group if not _follows_earlier_fault(failure)]
            for item, group in by_item(judged.failures).items()
            if not item.startswith("series") and all(failure.game.earlier for failure in group)
        }
        troubled = {item: group for item, group in by_item(judged.failures).items() if item in late}
        suspects = [f for item in late for f in spread(late[item] or troubled[item], RERUNS_AN_ITEM)]
        reruns = [_for_rerun(failure) for failure in suspects]
        alone = self.more([case] for case in reruns).log.failures
        real = {
            suspect.item
            for suspect, case in zip(suspects, reruns, strict=True)
            if any(f.game.case is case and same_question(suspect, f) for f in alone)
        }
        stale = self.carried = late.keys() - real
        carried = [_in_series(failure) for item in sorted(stale) for failure in late[item]]
        if len({failure.game for failure in carried}) > WIDESPREAD * len(judged.games):
            # Later games say nothing about the other sections, so those are judged on first games.
            cases = [case for series in self.plan for case in series if case.tag not in (TWIN, DEBT)]
            self.plan = [[case] for case in cases[-GAMES_ALONE:]]
            self.judged = self._again()
        else:
            self.stale = stale
        return carried

    def _stack_deck_if_deals_fail(self, games: list[TracedGame]) -> list[TracedGame]:
        """Repairing a hand leaves the student's own records of it stale. A stacked deck needs no repair."""
        repaired = sum(bool(game.case.hands and game.aid & wire.REPAIRED) for game in games)
        if repaired <= WIDESPREAD * len(games):
            return games
        self.runner.guided = True
        return self.runner.play(self.plan)

    def _choose_how_to_keep_user_in(self) -> None:
        """Code that keeps its own note of having died is never asked to decide, if that suits it better."""
        revived = sum(bool(game.aid & wire.REVIVED) for game in self.judged.games)
        failed = _failed_after_revival(self.judged)
        if len(failed) <= revived / 4:
            return
        trial = list(failed)[:TRIAL_GAMES]
        never_asked = _failed_after_revival(self._never_asked([game.case for game in trial]))
        cured = sum(len(failed[game]) for game in trial) - sum(map(len, never_asked.values()))
        if cured > len(trial) / 2:
            self._never_ask()

    def _test_the_revival(self) -> None:
        """A user may die because it misrates its hand, and then the fault shows only after a revival.

        Dying is not the cause if those games still fail, and sound ones still pass, when it is never asked.
        """
        judged = self.judged
        counted = set(map(id, judged.failures))
        doubted = [f for f in _of_hands(judged) if f.step.aid & wire.REVIVED and id(f) not in counted]
        if not doubted or self.runner.keeping == wire.NEVER_ASK:
            return
        troubled = {failure.game for failure in _of_hands(judged)}
        unaided = (g for g in judged.games if g.case.keep_user_in and not g.aid & wire.REVIVED)
        sound = [game.case for game in unaided if game not in troubled and game.case.tag != TWIN]
        sound = sound[-CONTROL_GAMES:]
        failing = [failure.game.case for failure in spread(doubted, TRIAL_GAMES)]
        still = {id(failure.game.case) for failure in _of_hands(self._never_asked([*failing, *sound]))}
        if len(sound) < PROVEN or not still or not still <= set(map(id, failing)):
            return
        if still == set(map(id, failing)):
            self.judge.harmless_aid = wire.REVIVED
            self.judged = self.judge(judged.games, self.runner.guided)
        else:  # the revival spoils some answers, and a real mistake others
            self._never_ask()

    def _never_asked(self, cases: Sequence[PokerCase]) -> JudgedGames:
        self.runner.keeping = wire.NEVER_ASK
        judged = self.more([case] for case in cases)
        self.runner.keeping = wire.REVIVE
        return judged

    def _never_ask(self) -> None:
        self.runner.keeping = wire.NEVER_ASK
        self.judged = self._again()

    def _rate_laid_out_hands(self) -> list[Failure]:
        """With `mine` out of order, seven cards reach the evaluator only if they are laid on the table.

        If every winner is right, `show_result` may rate them by other means, and that is enough.
        """
        judged = self.judged
        if judged.broken_members != {hand.MINE}:
            return []
        ratings, failures = self.lay_out(hand.ITEMS)
        winners_right = judged.log.answers[CATEGORY] and not any(map(is_wrong_winner, judged.failures))
        misnamed = any(rating.observed[:2] != rating.expected[:2] for rating in ratings)
        # Either way, this evaluator may not be meant for whole hands.
        if len(failures) >= len(ratings) / 2 or (winners_right and misnamed):
            return []
        judged.ratings += ratings
        for failure in filter(is_misrating, failures):
            judged.misjudged |= {rating_of(failure).expected.name, hand.ITEMS.index(failure.item)}
        return failures

    def lay_out(self, items: Collection[str]) -> tuple[list[Rating], list[Failure]]:
        """How the hands built for these items are rated, when all their cards are face up."""
        tags = {tag for tag, situation in HANDS.items() if hand.ITEMS[situation.combination] in items}
        cases = (case for series in self.plan for case in series if case.tag in tags)
        more = self.more([replace(case, laid_out=True)] for case in cases)
        ratings = [rating for rating in more.ratings if len(rating.cards) == HAND_SIZE]
        failures = [f for f in more.log.failures if is_misrating(f) and len(f.step.face_up) == HAND_SIZE]
        return ratings, failures

    def rate(self, hands: Iterable[bytes]) -> tuple[dict[bytes, Condition], list[Failure]]:
        """What the student's code makes of each hand when it is the user's, and the failures met."""
        laid_out = not self.judge.rules.mine_at_showdown or hand.MINE in self.judged.broken_members
        probes = self.more([replace(dealt_to_user("probe", cards), laid_out=laid_out)] for cards in hands)
        whole = [rating for rating in probes.ratings if len(rating.cards) == HAND_SIZE]
        failures = [
            failure
            for failure in (probes.log.failures if laid_out else probes.failures)
            if failure.section == "hand" and (len(failure.step.hand) == HAND_SIZE or is_fault(failure))
        ]
        # A user who misrates a hand may die on it, and so few games can't show that the revival is harmless.
        charged = {failure.item for failure in self.judged.failures if failure.section == "hand"}
        failures += (f for f in probes.log.failures if f.item in charged and f.step.kind == wire.SHOW_RESULT)
        return {rating.game.case.hands[USER]: rating.observed for rating in whole}, failures

    def _excuse_winners(self, failures: list[Failure]) -> list[Failure]:
        """A wrong winner is charged to `hand` if the student misrates one of the two hands when dealt it."""
        contested = by_item(f for f in failures if is_wrong_winner(f) and f.item != LIVING)
        if not contested:
            return failures
        judged = self.judged

        def may_be_misrated(failure: Failure) -> bool:
            names = (failure.game.condition_of(cards).name for cards in _hands_compared(failure))
            return not judged.misjudged.isdisjoint(names)

        sample = [
            failure
            for group in contested.values()
            for suspect in (False, True)
            for failure in spread([f for f in group if may_be_misrated(f) == suspect], PROBES_AN_ITEM)
        ]
        rated, met = self.rate(dict.fromkeys(cards for f in sample for cards in _hands_compared(f)))
        mine_is_broken = hand.MINE in judged.broken_members
        misrated = [f for f in met if is_misrating(f) and len(rating_of(f).cards) == HAND_SIZE]
        wrong = {f.game.case.hands[USER] for f in (*misrated, *filter(is_fault, met))}
        direct = self.judge.rules.mine_at_showdown and not mine_is_broken

        def excused(failure: Failure) -> bool:
            compared = _hands_compared(failure)
            if direct:
                return not wrong.isdisjoint(compared)
            # The evaluator that rates tables may not be the one that `show_result` uses.
            best, chosen = (rated.get(cards, NOTHING) for cards in compared)
            explained = not wrong.isdisjoint(compared) and chosen != NOTHING and chosen[:2] >= best[:2]
            return explained or may_be_misrated(failure) or (USER in failure.seats and mine_is_broken)

        guilty = self._guilty = {failure.item for failure in sample if not excused(failure)}
        sampled = {id(failure) for failure in sample}
        clean = not any(map(excused, sample))
        kept: list[Failure] = []
        for item, group in contested.items():
            for failure in group:
                counts = item in guilty and (clean or (id(failure) in sampled and not excused(failure)))
                (kept if counts else self.excused).append(failure)
        others = [f for f in failures if f.item not in contested or not is_wrong_winner(f)]
        causes = {cards for failure in self.excused for cards in _hands_compared(failure)}
        if mine_is_broken:  # the laid-out hands have been judged
            return [*others, *kept]
        return [*others, *kept, *(f for f in misrated if f.game.case.hands[USER] in causes)]

    def _peeks(self) -> list[Failure]:
        """A changed decision is judged only if the very same game, played again, gives the same one."""
        pairs = [(one, other) for one, other in twins_in(self.in_series.games) if peeking(one, other)]
        if not pairs:
            return []
        twins = [game for pair in twins_in(self.in_series.games) for game in pair]
        keeping, self.runner.keeping = self.runner.keeping, wire.REVIVE
        again = {id(game.case): game for game in self.runner.play_alone(game.case for game in twins)}
        self.runner.keeping = keeping
        if any(peeking(game, again.get(id(game.case), game)) for game in twins):
            return []
        return [failure for one, other in pairs if (failure := peeking(one, other))]


def _in_series(failure: Failure) -> Failure:
    return replace(failure, item="series.money" if failure.section == "money" else "series.state")


def _follows_earlier_fault(failure: Failure) -> bool:
    """After a call that was cut short, or a bank that wasn't paid out, stale state is no new mistake."""
    game = failure.game.earlier
    if game and failure.item == "series.bank" and game.last.money == game.steps[-2].money:
        return True
    while game and not game.aid & wire.AFTER_FAULT and not game.last.ending:
        game = game.earlier
    return game is not None


def _for_rerun(failure: Failure) -> PokerCase:
    """A strategy that looks at its money may die in a first game before the question comes."""
    stayed_in = USER in failure.step.living and failure.section in ("hand", "showdown", "output")
    return replace(failure.game.case, keep_user_in=failure.game.case.keep_user_in or stayed_in)


def alike(failure: Failure, other: Failure) -> bool:
    """Whether `other` is the same failure, met in a game judged apart from the rest."""
    if is_fault(failure) or is_fault(other):
        return (failure.step.kind, failure.step.ending) == (other.step.kind, other.step.ending)
    if is_misrating(failure) and is_misrating(other):
        first, second = rating_of(failure), rating_of(other)
        if failure.item == first.member != second.member:
            return False
        return (first.expected.name, first.observed.name) == (second.expected.name, second.observed.name)
    return failure.item == other.item and failure.summary.text == other.summary.text


def same_question(failure: Failure, other: Failure) -> bool:
    if is_fault(failure) or is_fault(other):
        return alike(failure, other)
    if failure.section == "series":
        return failure.summary.text == other.summary.text
    return failure.item == other.item or failure.section == other.section == "hand"


def _of_hands(judged: JudgedGames) -> list[Failure]:
    return [failure for failure in judged.log.failures if failure.section in ("hand", "showdown")]


def _failed_after_revival(judged: JudgedGames) -> dict[TracedGame, set[str]]:
    failed: dict[TracedGame, set[str]] = defaultdict(set)
    for failure in judged.log.failures:
        # Never asking hides whatever `go_or_die` itself does wrong, which is no cure.
        if failure.step.aid & wire.REVIVED and failure.step.kind != wire.GO_OR_DIE:
            failed[failure.game].add(failure.item)
    return failed


def _hands_compared(failure: Failure) -> list[bytes]:
    before = failure.game.steps[failure.index - 1]
    return [before.hands[seat] for seat in failure.seats]
