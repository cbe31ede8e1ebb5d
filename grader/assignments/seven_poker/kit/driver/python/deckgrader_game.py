"""Runs the course's side of a game, and records the state after each call. It mirrors game.cpp."""

from collections.abc import Callable
from functools import cache
from struct import Struct
from types import ModuleType

import course
import deckgrader_lookup as lookup
import deckgrader_wire as wire
from deckgrader_guard import MOST_TEXT_PER_GAME, RECORDS, Guard, ledger, records
from deckgrader_piles import (
    BYTES,
    CONDITION,
    NAMES,
    PAIRS,
    Translator,
    card_names,
    clone,
    evaluate,
    narrow,
    sound,
)
from deckgrader_runtime import RAND_MAX, script_rand
from deckgrader_wire import DEAD

FIRST_CARDS, LAST_SET, CARDS_A_GAME_CAN_NEED = 3, 4, 16
MOST_MONEY = 2**31 - 1
_MIDDLES = (value * (RAND_MAX // 52) + RAND_MAX // 104 for value in range(52))
RAW_VALUES = [middle - middle % 52 + value for value, middle in enumerate(_MIDDLES)]
MOVES_NO_CARDS = frozenset({wire.VERIFY_CARDS, wire.SHOW_TABLE, wire.GO_OR_DIE})
# A record in two halves, since Python is slow to pass over 30 arguments. The user's Conditions are numbers.
_CARDS, _, _NUMBERS = wire.RECORD.format.replace("4s4s", "8b").partition("bB")
FIRST_HALF, SECOND_HALF = Struct(_CARDS), Struct(f"<bB{_NUMBERS}")
pack_first_half, pack_second_half, FIRST_HALF_SIZE = (
    FIRST_HALF.pack_into,
    SECOND_HALF.pack_into,
    FIRST_HALF.size,
)
RECORD_SIZE = wire.RECORD.size


@cache
def rand_script(values: bytes) -> tuple[int, ...]:
    """A card that comes again has another raw value, as it would with a real rand."""
    raw = [RAW_VALUES[value] + 52 * values.count(value, 0, at) for at, value in enumerate(values)]
    return tuple(raw) * wire.RAND_ROUNDS


class Seat:
    """What a seat should hold, whatever the student's code does to it."""

    __slots__ = ("alive", "face_up", "fields", "hand", "names", "number", "player", "shown", "table")

    def __init__(self, number: int, player: object) -> None:
        self.number, self.player = number, player
        self.hand = self.face_up = b""
        self.table = bytes(4)
        self.alive = True
        self.shown: list[object] = []
        self.names = ""


class Game:
    # Past 30 attributes, Python looks each up by its name unless it has a slot.
    __slots__ = (
        "ai", "aid", "ais", "called", "codes", "deck", "deck_changed", "deck_now", "deck_size", "dies",
        "face_up", "face_up_cards", "guard", "guided", "hand", "hands", "keeping", "last_card_face_down",
        "living_ais", "living_mask", "may_guide", "module", "notes", "off_seat", "out_of_memory", "own",
        "pack_second_half", "players", "poker", "read_cards", "scripted_deaths", "seated", "set", "stakes",
        "step", "stock", "translator", "turns", "user",
    )  # fmt: skip

    def __init__(self, poker: ModuleType, guard: Guard, setup: tuple[int, ...]) -> None:
        self.module, self.guard, self.translator = poker, guard, Translator(poker)
        self.face_up_cards, self.last_card_face_down, self.may_guide = setup[:3]
        self.stakes = setup[6:10]
        self.read_cards = self.translator.read_cards
        self.codes = self.translator.codes
        # Calling None raises, as a strange member does.
        self.pack_second_half = pack_second_half if self.translator.is_identity else None
        self.poker, self.user = poker.Poker(), poker.Player()
        self.players = [course.Player_AI(seat) for seat in (1, 2, 3)]
        self.ai = list(self.players)
        self.step = wire.COURSE
        self.called = self.off_seat = self.notes = 0

    def play(self, script: tuple) -> bool:
        """Plays one game as the course's main would. Returns whether this process is fit for another."""
        _, self.keeping, self.scripted_deaths, self.dies, self.hands, self.deck, values = script
        self.seated = bool(self.hands[0])
        self.guided = self.seated and self.may_guide
        self.set = self.aid = 0
        self.out_of_memory = False
        self.guard.output_budget = MOST_TEXT_PER_GAME
        self.reset_seats()
        self.record(wire.START)
        self.shuffle(values)
        self.first_draw()
        self.show_tables()
        while self.set < LAST_SET and self.own.alive + len(self.living_ais) > 1:
            self.set += 1
            self.draw()
            self.show_tables()
            if self.own.alive:
                self.user_decides()
            self.ais_decide()
        self.record(wire.COURSE)
        if not self.call(wire.SHOW_RESULT, lambda: self.poker.show_result(self.user, self.ai)):
            self.poker.bank = 0
        return not self.out_of_memory

    # Recording

    def record(
        self, step: int, ending: int = 0, text_size: int = 0, detail_size: int = 0, deck: bytes = b""
    ) -> None:
        """This runs 50,000 times, so the usual record calls no function of ours."""
        user, own, codes = self.user, self.own, self.codes
        hand = face_up = b""
        try:
            for card in user.my_cards:
                hand += codes[card.num][card.shape]
            for card in user.my_table_cards:
                face_up += codes[card.num][card.shape]
        except Exception:
            hand, face_up = self.read_cards(user.my_cards), self.read_cards(user.my_table_cards)
        self.hand, self.face_up = hand, face_up
        if (
            (hand != own.hand or face_up != own.face_up)
            and step in MOVES_NO_CARDS
            and not self.user_cards_kept()
        ):
            self.notes |= wire.CHANGED_CARDS
        own.alive = user.name != DEAD
        count = ledger[RECORDS]
        pack_first_half(
            records, count * RECORD_SIZE,
            step, self.set, ending, self.aid, self.notes, self.called, self.off_seat, self.turns,
            text_size, detail_size, len(deck) & 0xFFFF, deck and deck[-56:], hand, face_up,
        )  # fmt: skip
        one, two, three = self.ais
        try:
            table, mine = user.table, user.mine
            self.pack_second_half(
                records, count * RECORD_SIZE + FIRST_HALF_SIZE, user.name, self.living_mask,
                user.money, one.player.money, two.player.money, three.player.money, self.poker.bank,
                table.name, table.num, table.shape, table.pair, mine.name, mine.num, mine.shape, mine.pair,
                one.table + two.table + three.table, one.hand, two.hand, three.hand,
            )  # fmt: skip
        except Exception:
            pack_second_half(records, count * RECORD_SIZE + FIRST_HALF_SIZE, *self.translated_numbers())
        ledger[RECORDS] = count + 1
        self.step, self.turns = wire.COURSE, b""
        self.called = self.off_seat = self.notes = 0

    def translated_numbers(self) -> tuple[object, ...]:
        """For a port with other constants, or a member that is no number of the expected size."""
        user, read_condition = self.user, self.translator.read_condition
        money = (user.money, *(seat.player.money for seat in self.ais), self.poker.bank)
        return (
            *(narrow(user.name), self.living_mask, *(narrow(amount, MOST_MONEY) for amount in money)),
            *CONDITION.unpack(read_condition(user.table)),
            *CONDITION.unpack(read_condition(user.mine)),
            b"".join(seat.table for seat in self.ais),
            *(seat.hand for seat in self.ais),
        )

    def call(self, step: int, function: Callable[[], object]) -> bool:
        self.step, poker = step, self.poker
        before = poker.deck[:] if step in MOVES_NO_CARDS else None
        lookup.forbidden = self.note_look_up
        ending, notes, text_size, detail_size = self.guard.call(step, self.set, function)
        lookup.forbidden = bool
        self.notes |= notes | self.restore_ais()
        if type(poker.deck) is not list:
            poker.deck = list(poker.deck or ())
        deck = b""
        if before is not None:
            if before != poker.deck and self.read_cards(before) != self.read_cards(poker.deck):
                self.notes |= wire.CHANGED_DECK
                self.deck_changed = True
        elif step != wire.SHOW_RESULT:
            if step == wire.DRAW:
                self.note_cards_taken()
            deck = self.deck_now = self.read_cards(poker.deck)
        self.record(step, ending, text_size, detail_size, deck)
        if ending:
            self.out_of_memory |= ending == wire.OUT_OF_MEMORY
            self.aid |= wire.AFTER_FAULT
        return not ending

    def note_look_up(self) -> bool:
        self.called |= wire.LOOK_UP
        return True

    def note_cards_taken(self) -> None:
        if (size := len(self.poker.deck)) < self.deck_size:
            self.turns += bytes(min(self.deck_size - size, 4))
        self.deck_size = size

    # Keeping the cards in order

    def cards(self, codes: bytes) -> list[object]:
        stock = self.stock
        return [stock[code] for code in codes]

    def planned(self, seat: int, count: int) -> bytes:
        return self.hands[7 * seat : 7 * seat + count]

    def planned_now(self, seat: int) -> int:
        return self.hands[7 * seat + FIRST_CARDS + self.set - 1]

    def face_up_of(self, hand: bytes) -> bytes:
        first = bytes(sorted(hand[:FIRST_CARDS], reverse=True)[: self.face_up_cards])
        return first + hand[FIRST_CARDS : FIRST_CARDS + LAST_SET - self.last_card_face_down]

    def held_by_ais(self) -> bytes:
        one, two, three = self.ais
        return one.hand + two.hand + three.hand

    def cards_left(self) -> bytes:
        return self.deck.translate(None, self.own.hand + self.held_by_ais())

    def show(self, seat: Seat, face_up: bytes) -> None:
        seat.face_up, seat.shown, seat.names = face_up, self.cards(face_up), card_names(face_up)
        seat.player.my_table_cards, seat.player.table_cards = seat.shown[:], seat.names

    def turn_up(self, seat: Seat, card: bytes) -> None:
        seat.face_up += card
        seat.shown.append(self.stock[card[0]])
        seat.names = f"{seat.names} {NAMES[card[0]]}".lstrip()
        seat.player.my_table_cards, seat.player.table_cards = seat.shown[:], seat.names

    def give_ai(self, seat: Seat, hand: bytes) -> None:
        seat.hand = hand
        self.show(seat, self.face_up_of(hand))

    def write_table(self, seat: Seat) -> None:
        table = seat.player.table
        self.translator.write_condition(table, seat.table)
        seat.fields = (seat.player.name, table.name, table.num, table.shape, table.pair)

    def restore_ais(self) -> int:
        """Undoes any change to an AI but to its money."""
        if changed := self.ai != self.players:
            self.ai[:] = self.players
        for seat in self.ais:
            player = seat.player
            table, shown = player.table, player.my_table_cards
            if (player.name, table.name, table.num, table.shape, table.pair) == seat.fields and (
                shown == seat.shown or sorted(self.read_cards(shown)) == sorted(seat.face_up)
            ):
                continue
            changed = True
            player.name, player.table = seat.number if seat.alive else DEAD, self.module.Condition()
            self.write_table(seat)
            self.show(seat, seat.face_up)
        return wire.CHANGED_AI if changed else 0

    def user_cards_kept(self) -> bool:
        own = self.own
        return (self.hand == own.hand or sorted(self.hand) == sorted(own.hand)) and (
            self.face_up == own.face_up or sorted(self.face_up) == sorted(own.face_up)
        )

    def repair_user(self) -> None:
        if (self.hand == self.own.hand and self.face_up == self.own.face_up) or self.user_cards_kept():
            return
        self.hand, self.face_up = self.own.hand, self.own.face_up
        self.stock = self.new_stock()  # the student's code may have written on the old cards
        self.user.my_cards, self.user.my_table_cards = self.cards(self.hand), self.cards(self.face_up)
        self.aid |= wire.REPAIRED

    def new_stock(self) -> dict[int, object]:
        stock = {}
        for code, (rank, suit) in PAIRS.items():
            card = self.stock.get(code)
            intact = self.read_cards([card]) == bytes([code])
            stock[code] = card if intact else self.module.Card(rank, self.translator.suits[suit - 1])
        return stock

    def fill_hand(self, seat: Seat, count: int) -> None:
        seat.hand = self.planned(seat.number, count) if self.seated else seat.hand[:count]
        while len(seat.hand) < count:
            seat.hand += self.cards_left()[-1:]

    def settle_user(self, count: int) -> None:
        own, hand, face_up = self.own, self.hand, self.face_up
        before = own.hand
        if not self.seated and len(hand) == count and not before.translate(None, hand):
            own.hand = hand if sound(hand + self.held_by_ais()) else before
        self.fill_hand(own, count)
        if (
            face_up
            and sound(face_up)
            and not face_up.translate(None, hand)
            and sorted(hand) == sorted(own.hand)
        ):
            own.face_up = face_up
        elif not before:
            own.face_up = self.face_up_of(own.hand)
        elif self.goes_face_up():
            own.face_up += own.hand.translate(None, before)[:1]

    def settle_deck(self) -> None:
        deck = self.deck_now
        if self.deck_changed:
            deck, self.deck_changed = self.read_cards(self.poker.deck), False
        if len(deck) < CARDS_A_GAME_CAN_NEED or not sound(deck + self.own.hand + self.held_by_ais()):
            self.write_deck(self.cards_left())
        else:
            self.deck_now = deck

    def write_deck(self, cards: bytes) -> None:
        self.poker.deck[:], self.deck_now = self.cards(cards), cards

    def fill_deck_with(self, cards: bytes) -> None:
        size = len(self.poker.deck)
        self.write_deck((cards * size)[:size][::-1])

    def move_to_top(self, card: int) -> None:
        deck = self.poker.deck
        if not 0 < len(deck) <= len(self.deck_now):
            return
        now = self.deck_now[: len(deck)]
        place = now.find(card)
        if 0 <= place < len(deck) - 1:
            deck[place] = deck[-1]
            now = now[:place] + now[-1:] + now[place + 1 :]
        deck[-1] = self.stock[card]
        self.deck_now = now[:-1] + BYTES[card]

    def goes_face_up(self) -> bool:
        return self.set < LAST_SET or not self.last_card_face_down

    # The course's main

    def reset_seats(self) -> None:
        user, new_condition = self.user, self.module.Condition
        user.name, user.my_cards, user.my_table_cards, user.table_cards = 0, [], [], ""
        user.table, user.mine = new_condition(), new_condition()
        self.own, *self.ais = (Seat(*numbered) for numbered in enumerate([user, *self.players]))
        for seat in self.ais:
            player = seat.player
            player.name, player.table = seat.number, new_condition()
            player.my_table_cards, player.table_cards = [], ""
            self.write_table(seat)
        self.living_ais, self.living_mask = list(self.ais), 0b1110
        self.turns, self.deck_changed, self.stock = b"", False, {}

    def shuffle(self, values: bytes) -> None:
        seed = int.from_bytes(bytes(sorted(self.deck[-FIRST_CARDS:], reverse=True)), "big") * 2654435761
        script_rand(rand_script(values), seed)
        self.guard.seedings = 0
        self.call(wire.SHUFFLE_DECK, lambda: self.poker.shuffle_deck())
        self.aid = self.guard.seedings = 0
        script_rand((), seed)
        whole = len(self.deck_now) == len(PAIRS) and sound(self.deck_now)
        self.stock = dict(zip(self.deck_now, self.poker.deck, strict=True)) if whole else self.new_stock()
        self.write_deck(self.deck)

    def first_draw(self) -> None:
        if self.guided:
            self.fill_deck_with(self.planned(0, FIRST_CARDS))
        self.record(wire.COURSE, deck=self.deck_now)
        if not self.call(wire.FIRST_DRAW, lambda: self.poker.first_draw(self.user)):
            self.poker.bank = 0
        self.settle_user(FIRST_CARDS)
        self.repair_user()
        self.settle_deck()
        for seat in self.ais:
            top = self.deck_now[: -FIRST_CARDS - 1 : -1]
            self.give_ai(seat, self.planned(seat.number, FIRST_CARDS) if self.seated else top)
            self.deck_now = self.deck_now[:-FIRST_CARDS]
            del self.poker.deck[-FIRST_CARDS:]

    def draw(self) -> None:
        count, own = FIRST_CARDS + self.set, self.own
        user_was_in = own.alive
        sizes = [count if seat.alive else len(seat.hand) for seat in self.ais]
        self.settle_deck()
        if user_was_in and self.guided:
            self.fill_deck_with(bytes([self.planned_now(0)]))
        elif user_was_in and self.seated:
            self.move_to_top(self.planned_now(0))
        self.record(wire.COURSE, deck=self.deck_now)
        self.deck_size = len(self.deck_now)
        self.call(wire.DRAW, lambda: self.poker.draw(self.user, self.ai))
        orderly = sound(own.hand + self.held_by_ais())
        for seat, size in zip(self.ais, sizes, strict=True):
            dealt = seat.hand
            if orderly and len(dealt) == size and not self.seated:
                continue
            seat.hand = dealt if orderly else dealt[: count - 1]
            self.fill_hand(seat, size)
            if seat.hand != dealt:
                self.give_ai(seat, seat.hand)
        if user_was_in:
            self.settle_user(count)
        if user_was_in or len(self.hand) > len(own.hand):
            self.repair_user()
        if self.keeping == wire.LAY_OUT and self.set == LAST_SET:
            own.face_up, self.user.my_table_cards = own.hand, self.cards(own.hand)

    def show_tables(self) -> None:
        user, own = self.user, self.own
        if own.alive:
            if not self.call(wire.VERIFY_CARDS, lambda: self.poker.verify_cards(user)):
                user.table, user.mine = self.module.Condition(), self.module.Condition()
                self.translator.write_condition(user.table, evaluate(own.face_up))
                self.translator.write_condition(user.mine, evaluate(own.hand))
            self.repair_user()
        for seat in self.living_ais:
            seat.table = evaluate(seat.face_up)
            self.write_table(seat)
        if own.alive:
            self.call(wire.SHOW_TABLE, lambda: self.poker.show_table(user))
            self.repair_user()

    def user_decides(self) -> None:
        if self.keeping >= wire.NEVER_ASK and self.set > 1:
            self.aid |= wire.REVIVED
            return
        self.call(wire.GO_OR_DIE, lambda: self.poker.go_or_die(self.user, self.ai, self.set))
        if not self.own.alive and self.keeping != wire.LET_DIE:
            self.own.alive = True
            self.aid |= wire.REVIVED
        if self.own.alive:
            self.user.name = 0
            self.repair_user()

    def ai_dies(self, seat: Seat, users_table: int) -> bool:
        if self.set == 1 or len(self.living_ais) == 1:
            return False
        if self.scripted_deaths:
            return self.dies[seat.number] == self.set
        best = max(users_table, *[other.table[0] for other in self.living_ais if other is not seat])
        own = evaluate(seat.hand)[0]
        return best > own or (self.set >= 3 and own == 0)

    def ais_decide(self) -> None:
        stake = self.stakes[self.set - 1]
        matters = self.own.alive and self.set > 1 and not self.scripted_deaths
        users_table = evaluate(self.own.face_up)[0] if matters else 0
        for seat in self.living_ais[:]:
            if self.ai_dies(seat, users_table):
                seat.alive, seat.player.name = False, DEAD
                self.write_table(seat)
                self.living_ais.remove(seat)
                self.living_mask ^= 1 << seat.number
            else:
                seat.player.money -= stake
                self.poker.bank += stake

    # The course's functions

    def course_called(self, function: int, ai: list | None = None) -> None:
        self.called |= function
        if ai is not None and any(one not in self.players for one in ai):
            self.off_seat |= function
        elif function == wire.SHOW_RESULT_AI and self.step == wire.SHOW_RESULT:
            for seat in self.living_ais:
                lookup.forbidden = bool
                seat.table = evaluate(seat.hand)
                lookup.forbidden = self.note_look_up
                self.show(seat, seat.hand)
                self.write_table(seat)

    def hand_of(self, seat: object) -> list[object]:
        return list(map(clone, self.cards(self.ais[seat - 1].hand))) if seat in (1, 2, 3) else []

    def draw_called(self, player: object) -> None:
        self.called |= wire.DRAW_AI
        number = player._seat
        if self.step != wire.DRAW or len(self.turns) > 9 or number not in (1, 2, 3):
            return
        seat, deck = self.ais[number - 1], self.poker.deck
        self.note_cards_taken()
        self.turns += bytes([number])
        if self.seated and seat.alive and len(seat.hand) < FIRST_CARDS + self.set:
            self.move_to_top(self.planned_now(number))
        card = self.translator.read_card(deck[-1]) if deck else b""
        if not card or card[0] not in PAIRS:
            return
        deck.pop()
        self.deck_size -= 1
        seat.hand += card
        if player is not seat.player:
            self.notes |= wire.DREW_OFF_SEAT | wire.CHANGED_AI
        if self.goes_face_up():
            self.turn_up(seat, card)
        if self.seated and not self.guided and self.own.alive and 0 not in self.turns:
            self.move_to_top(self.planned_now(0))
