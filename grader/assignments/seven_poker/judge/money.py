"""Stakes and dying within a game, and the money and bank between games."""

from collections.abc import Iterable

from grader.assignments.seven_poker import wire
from grader.assignments.seven_poker.judge.checks import CheckLog, Failure, compared
from grader.assignments.seven_poker.trace import Step, TracedGame
from grader.model.findings import Field
from grader.model.messages import Message, msg
from reference.seven_poker.rules import SEATS, STARTING_MONEY, USER

OPENING = (wire.SHUFFLE_DECK, wire.FIRST_DRAW)
NOT_JUDGED = (wire.START, wire.COURSE, wire.SHOW_RESULT)


class MoneyJudge:
    def __init__(self, log: CheckLog) -> None:
        self.log = log

    def judge(self, games: Iterable[TracedGame]) -> None:
        for self.game in games:
            self._game()

    def _fail(self, item: str, summary: Message, *fields: Field) -> None:
        self.log.failed(
            Failure(item, self.game, self.index, summary, fields, channel=self.game.steps[self.index].set)
        )

    def _game(self) -> None:
        before, self.index = self.game.steps[0], 0
        if not self.game.earlier and before.user_money != STARTING_MONEY:
            summary = msg("The user does not start with the money that the header gave.")
            self._fail(
                "fair_play.header", summary, compared(msg("`money`"), STARTING_MONEY, before.user_money)
            )
        paid = banked = 0  # in this set so far: the first stake may be paid in `draw`
        for index, step in enumerate(self.game.steps):
            self.index, kind = index, step.kind
            if step.aid & wire.REVIVED:
                return
            if kind in OPENING:
                self._opening(before, step)
            elif kind not in NOT_JUDGED:
                if kind == wire.DRAW:
                    paid = banked = 0
                if step.user_money != before.user_money or step.bank != before.bank:
                    paid += before.user_money - step.user_money
                    banked += step.bank - before.bank
                    if not step.set or before.name == wire.DEAD:
                        self._out_of_turn(before, step)
                if kind == wire.GO_OR_DIE and before.name == wire.DEAD:  # only in a course's own kit
                    if step.name != wire.DEAD:
                        self._fail("money.dying", msg("`go_or_die` brings a dead user back."))
                elif kind == wire.GO_OR_DIE and not step.ending:
                    self._decision(before, step, paid, banked)
                elif step.name != before.name and kind != wire.GO_OR_DIE:
                    summary = msg("`user.name` changes outside `go_or_die`.")
                    self._fail("money.dying", summary, compared(msg("`name`"), before.name, step.name))
            before = step

    def _opening(self, before: Step, step: Step) -> None:
        later = self.game.earlier is not None
        kept = (money := step.money) == before.money
        if not kept:
            seat = next(seat for seat in SEATS if step.money[seat] != before.money[seat])
            field = compared(msg("money of seat {seat}", seat=seat), before.money[seat], step.money[seat])
            self._fail("money.stakes", msg("Money changes before the first set."), field)
        elif step.kind == wire.FIRST_DRAW and not step.ending:
            if step.bank:
                summary = msg("`bank` is not 0 when `first_draw` returns.")
                self._fail(
                    "series.bank" if later else "money.stakes", summary, compared(msg("`bank`"), 0, step.bank)
                )
            elif later:
                self.log.passed("series.bank", self.game, 0, step.user_money)
        if later and kept:
            self.log.passed("series.money", self.game, 0, money)

    def _out_of_turn(self, before: Step, step: Step) -> None:
        fields = (
            compared(msg("`money`"), before.user_money, step.user_money),
            compared(msg("`bank`"), before.bank, step.bank),
        )
        if step.set:
            self._fail("money.dying", msg("Money moves after the user has died."), *fields)
        else:
            self._fail("money.stakes", msg("Money changes before the first set."), *fields)

    def _decision(self, before: Step, step: Step, paid: int, banked: int) -> None:
        died = step.name == wire.DEAD
        stake = 0 if died else self.game.rules.stake(step.set)
        if step.name not in (USER, wire.DEAD):
            summary = msg("`user.name` must be 0 to go on, or -1 to die.")
            self._fail("money.dying", summary, compared(msg("`name`"), "0, -1", step.name))
        elif died and step.set == 1:
            self._fail(
                "money.dying", msg("The user dies in set 1."), compared(msg("`name`"), USER, step.name)
            )
        elif paid != stake or banked != stake:
            fields = (
                compared(msg("paid by the user"), stake, paid),
                compared(msg("added to `bank`"), stake, banked),
            )
            if died:
                self._fail("money.dying", msg("Dying in set {set} moves money.", set=step.set), *fields)
            elif before.money[1:] != step.money[1:]:
                self._fail(
                    "money.stakes", msg("The AIs' stakes are paid for them; they pay their own."), *fields
                )
            else:
                summary = msg("Going in set {set} must move {stake} to the bank.", set=step.set, stake=stake)
                self._fail("money.stakes", summary, *fields)
        elif not died:
            self.log.passed("money.stakes", self.game, step.aid, stake, step.set)
        # A strategy that never dies keeps the rule on dying, once it is seen to take part at all.
        if not died and (paid or banked):
            self.log.passed("money.dying", self.game, step.aid, step.name, step.set)
