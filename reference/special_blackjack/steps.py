"""What each of the student's functions does to any state."""

from dataclasses import dataclass
from typing import NamedTuple

from reference.blackjack import LIMIT, Count, Outcome, outcome, standing, total
from reference.numbered_cards import Numbers
from reference.special_blackjack.rules import NONE, Effect, Rules

START, BET, DEAL, CHECK, PLAY, SETTLE, END = range(7)


class State(NamedTuple):
    step: int = START
    chip: int = 0
    bet: int = 0
    player: Numbers = ()
    host: Numbers = ()
    drawn: int = 0  # cards taken from this round's deck
    saved: int = NONE
    shown: int = NONE  # by the last call
    answer: int = NONE  # of the last call
    # A program keeps these in any way it likes, so they show only in what it does later.
    has_hit: bool = False
    shielded: bool = False
    seen: int = NONE


@dataclass(frozen=True)
class Steps:
    """One round's cards and choices, and the functions that play it."""

    rules: Rules
    deck: Numbers
    specials: Numbers
    pick: int = 0  # the place of the card to discard
    count: Count = total

    def after(self, state: State, function: str, *arguments: int) -> State:
        following: State = getattr(self, function)(state._replace(shown=NONE, answer=NONE), *arguments)
        return following

    def start(self, state: State) -> State:
        chip = self.rules.starting_chips if state.saved == NONE else state.saved
        return state._replace(step=BET, chip=chip, bet=0, shielded=False)

    def add_bet(self, state: State, amount: int) -> State:
        if amount > state.chip or -amount > state.bet:
            return state
        return state._replace(chip=state.chip - amount, bet=state.bet + amount)

    def confirm_bet(self, state: State) -> State:
        return state._replace(step=DEAL) if state.bet > 0 else state

    def deal(self, state: State) -> State:
        cards = tuple(self._card(state.drawn + place) for place in range(4))
        kept = state.shielded and self.rules.shield_lasts == "game"
        state = state._replace(has_hit=False, shielded=kept, seen=NONE)
        return state._replace(step=CHECK, player=cards[:2], host=cards[2:], drawn=state.drawn + 4)

    def check_blackjack(self, state: State) -> State:
        return state._replace(step=SETTLE if self.count(state.player) == LIMIT else PLAY)

    def hit(self, state: State) -> State:
        if state.seen == NONE:
            state = self._draw_unseen(state)
        cards = (*state.player, state.seen)
        state = state._replace(has_hit=True, seen=NONE)
        if self.count(cards) <= LIMIT:
            return state._replace(player=cards)
        if state.shielded:
            return state._replace(shielded=not self.rules.shield_works_once)
        return state._replace(player=cards, step=SETTLE)

    def double_down(self, state: State) -> State:
        if state.has_hit or state.chip < state.bet:
            return state
        state = self.hit(self.add_bet(state, state.bet))
        return self.stand(state) if state.step == PLAY and self.rules.double_stands else state

    def stand(self, state: State) -> State:
        host, drawn = state.host, state.drawn
        while self.count(host) < self.rules.host_stands_on:
            host, drawn = (*host, self._card(drawn)), drawn + 1
        return state._replace(step=SETTLE, host=host, drawn=drawn, seen=NONE)

    def winner(self, state: State) -> Outcome:
        player, host = (standing(cards, self.rules, self.count) for cards in (state.player, state.host))
        return outcome(player, host, self.rules)

    def settle(self, state: State) -> State:
        gain, per = self.rules.blackjack_pays
        returned = {
            Outcome.WIN: 2 * state.bet,
            Outcome.BLACKJACK: state.bet + state.bet * gain // per,
            Outcome.DRAW: state.bet if self.rules.draw_returns_bet else 0,
        }
        return state._replace(step=END, chip=state.chip + returned.get(self.winner(state), 0), bet=0)

    def play_again(self, state: State) -> State:
        return state._replace(step=BET)

    def quit_game(self, state: State) -> State:
        return state._replace(step=START, saved=state.chip)

    def special_judge(self, state: State) -> State:
        effects = dict(zip(self.specials, Effect, strict=True))
        return state._replace(answer=int(effects.get(state.player[-1], 0)))

    def special_func(self, state: State, effect: int) -> State:
        rules = self.rules
        match Effect(effect):
            case Effect.SHIELD:
                return state._replace(shielded=True)
            case Effect.PEEK:
                state = self._draw_unseen(state)
                return state._replace(shown=state.seen)
            case Effect.DISCARD:
                place = self.pick % len(state.player) if rules.discard == "chosen" else 0
                return state._replace(player=state.player[:place] + state.player[place + 1 :])
            case Effect.SEE_HOST:
                return state._replace(shown=state.host[1])
            case Effect.HIT_TWICE:
                state = self.hit(state)
                return state if state.step != PLAY and rules.hit_twice_stops_at_bust else self.hit(state)
            case Effect.ALL_IN:
                return state._replace(chip=0, bet=state.chip + (state.bet if rules.all_in == "adds" else 0))
            case Effect.HALF_BET:
                return state._replace(bet=(state.bet + (rules.half_bet_rounds == "up")) // 2)

    def _draw_unseen(self, state: State) -> State:
        return state._replace(seen=self._card(state.drawn), drawn=state.drawn + 1)

    def _card(self, place: int) -> int:
        return self.deck[place % len(self.deck)]
