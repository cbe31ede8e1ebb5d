// Runs the course's side of a game, and records the state after each call. It judges nothing:
// where the student's code leaves the cards in disorder, it records that, repairs them and goes on.
#include "game.h"

#include <string.h>

#include "chance.h"
#include "deckgrader_objects.h"
#include "deckgrader_output.h"
#include "guard.h"
#include "owed.h"
#include "piles.h"

namespace deckgrader {
namespace {

const int kFirstCards = 3, kLastSet = 4, kDead = -1, kCardsAGameCanNeed = 16;

// What each seat should hold, whatever the student's code does to it.
struct Seat {
    Cards hand, face_up;
    bool alive;
    int money;
    int8_t table[4], mine[4];
} seats[kSeats];

const Script *script;
int current_set, current_step;
uint8_t aid;
bool out_of_memory;
Record record;
Cards turns;
int deck_size;  // when the course last looked, during a draw

// In a seated game each seat gets the cards planned for it, in whatever order they are dealt.
bool seated() { return script->hands[0][0]; }
bool guided() { return seated() && setup.guided; }
Cards planned(int seat, int count) { return Cards(script->hands[seat], count); }
char planned_now(int seat) { return script->hands[seat][kFirstCards + current_set - 1]; }
bool goes_face_up() { return current_set < kLastSet || !setup.last_card_face_down; }

int clamped(int value, int least, int most) { return value < least ? least : value > most ? most : value; }

void add_to(int seat, int field, int amount) { write_field(seat, field, read_field(seat, field) + amount); }

Cards face_up_of(const Cards &hand) {
    int later = kLastSet - setup.last_card_face_down;
    return highest(hand.part(0, kFirstCards), setup.face_up_cards) + hand.part(kFirstCards, later);
}

void write_ai_cards(int seat) {
    write_cards(kHand + seat, seats[seat].hand);
    write_cards(kFaceUp + seat, seats[seat].face_up);
    write_table_text(seat, card_names(seats[seat].face_up));
}

void write_ai_conditions(int seat) {
    write_condition(seat, kTable, seats[seat].table);
    write_condition(seat, kMine, seats[seat].mine);
}

void verify_ais() {
    for (int seat = 1; seat < kSeats; seat++) {
        if (!seats[seat].alive) continue;
        evaluate(seats[seat].face_up, seats[seat].table);
        evaluate(seats[seat].hand, seats[seat].mine);
        write_ai_conditions(seat);
    }
}

// Undoes any change to an AI but to its money, and returns whether there was one.
bool restore_ais() {
    bool lost = ai_count() != kSeats - 1, changed = lost;
    if (lost) create_ais();
    for (int seat = 1; seat < kSeats; seat++) {
        Seat &ai = seats[seat];
        int fields[kFields], name = ai.alive ? seat : kDead;
        int8_t table[4];
        read_fields(seat, fields);
        read_condition(fields + kTable, table);
        if (!lost) ai.money = fields[kMoney];
        bool kept = !lost && fields[kName] == name && (!ai.table[1] || !memcmp(table, ai.table, 4)) &&
                    same_cards(read_cards(kFaceUp + seat), ai.face_up) &&
                    same_cards(read_cards(kHand + seat), ai.hand);
        if (kept) continue;
        changed = true;
        write_field(seat, kName, name);
        write_field(seat, kMoney, ai.money);
        write_ai_cards(seat);
        write_ai_conditions(seat);
    }
    return changed;
}

template <int capacity> void store(Pile<capacity> &pile, const Cards &cards) {
    int size = pile.size = clamped(cards.size(), 0, capacity);
    for (int i = 0; i < size; i++) pile.cards[i] = cards[i];
}

void begin_record(int step) {
    record = Record();
    record.step = current_step = step;
    record.set = current_set;
    record.aid = aid;
    turns = Cards();
}

void end_record() {
    int fields[kFields];
    read_fields(0, fields);
    store(record.turns, turns);
    if (record.step < kVerifyCards || record.step == kDraw) store(record.deck, read_cards(kDeck));
    record.deck_size = pile_size(kDeck);
    store(record.hand, read_cards(kHand));
    store(record.face_up, read_cards(kFaceUp));
    record.name = clamped(fields[kName], -99, 99);
    record.money[0] = fields[kMoney];
    record.bank = fields[kBank];
    read_condition(fields + kTable, record.table);
    read_condition(fields + kMine, record.mine);
    for (int seat = 1; seat < kSeats; seat++) {
        record.living_ais |= seats[seat].alive << seat;
        record.money[seat] = seats[seat].money;
        memcpy(record.ai_tables[seat - 1], seats[seat].table, 4);
        store(record.ai_hands[seat - 1], seats[seat].hand);
    }
    seats[0].alive = fields[kName] != kDead;
    ledger->record[ledger->records] = record;
    ledger->records++;
    current_step = kCourse;
}

void record_course(int step = kCourse) {
    begin_record(step);
    end_record();
}

// Adds a turn of the user's for each card that the student's own code took from the deck.
void note_cards_taken() {
    int size = pile_size(kDeck);
    for (int taken = clamped(deck_size - size, 0, kSeats); taken; taken--) turns += 0;
    deck_size = size;
}

bool user_cards_kept() {
    return same_cards(read_cards(kHand), seats[0].hand) && same_cards(read_cards(kFaceUp), seats[0].face_up);
}

bool call(int step) {
    bool moves_no_cards = step == kVerifyCards || step == kShowTable || step == kGoOrDie;
    Cards deck = moves_no_cards ? read_cards(kDeck) : Cards();
    begin_record(step);
    students_turn = true;
    guarded_call(step, current_set, record);
    students_turn = false;
    if (step == kDraw) note_cards_taken();
    else turns = take_call_log(step);
    if (moves_no_cards && seats[0].alive && !user_cards_kept()) record.notes |= kChangedCards;
    if (moves_no_cards && deck != read_cards(kDeck)) record.notes |= kChangedDeck;
    if (restore_ais()) record.notes |= kChangedAI;
    end_record();
    out_of_memory |= record.ending == kOutOfMemory;
    if (record.ending != kReturned) aid |= kAfterFault;
    return record.ending == kReturned;
}

void move_to_top(char card) {
    Cards deck = read_cards(kDeck);
    if (deck.empty() || deck.size() > 52) return;
    int top = deck.size() - 1, place = deck.find(card);
    if (place >= 0) copy_card(kDeck, place, kDeck, top);
    write_card(kDeck, top, card);
}

// Code that takes the wrong card from the deck still gets the planned one, if all are that one.
void fill_deck_with(const Cards &cards) {
    for (int i = pile_size(kDeck) - 1, n = 0; i >= 0; i--) write_card(kDeck, i, cards[n++ % cards.size()]);
}

Cards held_by(int first_seat) {
    Cards held;
    for (int seat = first_seat; seat < kSeats; seat++) held += seats[seat].hand;
    return held;
}

Cards cards_left() { return without(Cards(script->deck, 52), held_by(0)); }

void fill_hand(int seat, int count) {
    Cards &hand = seats[seat].hand;
    hand = seated() ? planned(seat, count) : hand.part(0, count);
    while (hand.size() < count) hand += cards_left().last();
}

void repair_user() {
    if (user_cards_kept()) return;
    write_cards(kHand, seats[0].hand);
    write_cards(kFaceUp, seats[0].face_up);
    aid |= kRepaired;
}

void settle_user(int count) {
    Seat &user = seats[0];
    Cards before = user.hand, hand = read_cards(kHand), face_up = read_cards(kFaceUp);
    if (!seated() && hand.size() == count && holds_all(hand, before) && sound(hand + held_by(1))) user.hand = hand;
    fill_hand(0, count);
    if (!face_up.empty() && sound(face_up) && holds_all(user.hand, face_up) && same_cards(hand, user.hand))
        user.face_up = face_up;
    else if (before.empty())
        user.face_up = face_up_of(user.hand);
    else if (goes_face_up())
        user.face_up += without(user.hand, before).part(0, 1);
}

void settle_deck() {
    Cards deck = read_cards(kDeck);
    if (deck.size() < kCardsAGameCanNeed || !sound(deck + held_by(0))) write_cards(kDeck, cards_left());
}

void give_ai(int seat, const Cards &hand) {
    seats[seat].hand = hand;
    seats[seat].face_up = face_up_of(hand);
    write_ai_cards(seat);
}

void shuffle() {
    rand_for_shuffle(*script);
    call(kShuffleDeck);
    aid = 0;
    rand_for_play(*script);
    take_stock();
    write_cards(kDeck, Cards(script->deck, 52));
}

void deal_to_ais(const Cards &deck) {
    for (int seat = 1; seat < kSeats; seat++) {
        Cards next;
        for (int i = 1; i <= kFirstCards; i++) next += deck[deck.size() - kFirstCards * (seat - 1) - i];
        give_ai(seat, seated() ? planned(seat, kFirstCards) : next);
    }
}

void first_draw() {
    if (guided()) fill_deck_with(planned(0, kFirstCards));
    record_course();
    if (!call(kFirstDraw)) write_field(0, kBank, 0);
    for (int seat = 1; seat < kSeats; seat++) seats[seat].hand = Cards();  // if the student's call lent any
    settle_user(kFirstCards);
    repair_user();
    settle_deck();
    Cards deck = read_cards(kDeck);
    deal_to_ais(deck);
    truncate_pile(kDeck, deck.size() - kFirstCards * (kSeats - 1));
}

void draw() {
    int count = kFirstCards + current_set, sizes[kSeats];
    settle_deck();
    for (int seat = 0; seat < kSeats; seat++) sizes[seat] = seats[seat].alive ? count : seats[seat].hand.size();
    if (seated() && seats[0].alive) {
        char next = planned_now(0);
        guided() ? fill_deck_with(Cards(&next, 1)) : move_to_top(next);
    }
    record_course();
    deck_size = record.deck_size;
    call(kDraw);
    for (int seat = 1; seat < kSeats; seat++) {
        Cards dealt = seats[seat].hand;
        if (!sound(held_by(0))) seats[seat].hand = dealt.part(0, count - 1);
        fill_hand(seat, sizes[seat]);
        if (seats[seat].hand != dealt) give_ai(seat, seats[seat].hand);
    }
    if (sizes[0] == count) settle_user(count);
    if (sizes[0] == count || read_cards(kHand).size() > sizes[0]) repair_user();
    if (script->keeping == kLayOut && current_set == kLastSet) write_cards(kFaceUp, seats[0].face_up = seats[0].hand);
}

void call_for_dead_user(int step) {
    if (!(dead_steps >> step & 1)) return;
    call(step);
    seats[0].alive = false;
    write_field(0, kName, kDead);
}

void show_tables() {
    if (seats[0].alive) {
        if (!call(kVerifyCards)) {
            evaluate(seats[0].face_up, seats[0].table);
            evaluate(seats[0].hand, seats[0].mine);
            write_condition(0, kTable, seats[0].table);
            write_condition(0, kMine, seats[0].mine);
        }
        repair_user();
    } else {
        call_for_dead_user(kVerifyCards);
    }
    verify_ais();
    if (!seats[0].alive) return call_for_dead_user(kShowTable);
    call(kShowTable);
    repair_user();
}

void user_decides() {
    if (script->keeping >= kNeverAsk && current_set > 1) {
        aid |= kRevived;
        return;
    }
    call(kGoOrDie);
    if (!seats[0].alive && script->keeping != kLetDie) {
        seats[0].alive = true;
        aid |= kRevived;
    }
    if (!seats[0].alive) return;
    write_field(0, kName, 0);
    repair_user();
}

int living_from(int first_seat) {
    int living = 0;
    for (int seat = first_seat; seat < kSeats; seat++) living += seats[seat].alive;
    return living;
}

bool ai_dies(int seat) {
    if (current_set == 1 || living_from(1) == 1) return false;
    if (script->scripted_deaths) return script->dies[seat] == current_set;
    evaluate(seats[0].face_up, seats[0].table);
    for (int other = 0; other < kSeats; other++)
        if (other != seat && seats[other].alive && seats[other].table[0] > seats[seat].mine[0]) return true;
    return current_set >= 3 && seats[seat].mine[0] == 0;
}

void ais_decide() {
    int stake = setup.stakes[current_set - 1];
    for (int seat = 1; seat < kSeats; seat++) {
        if (!seats[seat].alive) continue;
        if (ai_dies(seat)) {
            seats[seat].alive = false;
            write_field(seat, kName, kDead);
        } else {
            write_field(seat, kMoney, seats[seat].money -= stake);
            add_to(0, kBank, stake);
        }
    }
}

// What the student's code can see of a call that it owes. The game's own steps do the rest.
void answer_students_call(CourseFunction function) {
    if (function == kVerifyCardsAI) {
        students_turn = false;
        verify_ais();
        students_turn = true;
    }
    Cards deck = function == kFirstDrawAI ? read_cards(kDeck) : Cards();
    if (deck.size() >= kCardsAGameCanNeed && (seated() || sound(deck))) deal_to_ais(deck);
    if (function != kShowTableAI || current_step != kShowResult) return;
    for (int seat = 1; seat < kSeats; seat++) {
        const Seat &ai = seats[seat];
        if (ai.alive) print_seat(seat, ai.face_up == ai.hand ? "cards" : "table", card_names(ai.face_up));
    }
}

void reset_seats() {
    for (int seat = 0; seat < kSeats; seat++) {
        seats[seat] = Seat();
        seats[seat].alive = true;
        seats[seat].money = read_field(seat, kMoney);
        write_field(seat, kName, seat);
        truncate_pile(kHand + seat, 0);
        truncate_pile(kFaceUp + seat, 0);
        write_table_text(seat, "");
        reset_conditions(seat);
    }
}

}

bool play_game(const Script &given) {
    script = &given;
    current_set = aid = 0;
    begin_game();
    reset_seats();
    prepare_game();
    record_course(kStart);
    shuffle();
    first_draw();
    show_tables();
    while (current_set < kLastSet && living_from(0) > 1) {
        current_set++;
        draw();
        show_tables();
        if (seats[0].alive) user_decides();
        else call_for_dead_user(kGoOrDie);
        ais_decide();
    }
    record_course();
    if (!call(kShowResult)) write_field(0, kBank, 0);
    return !out_of_memory;
}

void course_called(CourseFunction function, bool off_seat, int given_seat) {
    if (off_seat) record.off_seat |= function;
    if (is_students_call(function, current_step)) {
        log_students_call(function, current_step, off_seat ? kVisitor : given_seat);
        if (!off_seat && ai_count() == kSeats - 1) answer_students_call(function);
        return;
    }
    record.called |= function;
    if (function != kShowResultAI || off_seat || current_step != kShowResult || ai_count() != kSeats - 1) return;
    for (int seat = 1; seat < kSeats; seat++) {
        Seat &ai = seats[seat];
        if (!ai.alive) continue;
        ai.face_up = ai.hand;
        memcpy(ai.table, ai.mine, sizeof ai.table);
        write_ai_cards(seat);
        write_ai_conditions(seat);
    }
}

void course_called_with(CourseFunction function, const void *given) {
    int seat = seat_of(given);
    course_called(function, given && !is_all_ais(given) && !seat, seat < kSeats ? seat : 0);
}

void draw_called_with(const void *given) {
    int seat = seat_of(given), holder = seat;
    record.called |= kDrawAI;
    if (current_step != kDraw || turns.size() > int(sizeof record.turns.cards)) return;
    if (seat < 1 || seat >= kSeats) {
        record.notes |= kDrewOffSeat;
        holder = kVisitor;
        set_visitor(given);
        seat = read_field(kVisitor, kName);
        if (seat < 1 || seat >= kSeats) return;
    }
    note_cards_taken();
    turns += char(seat);
    Seat &ai = seats[seat];
    bool as_planned = seated() && ai.alive && ai.hand.size() < kFirstCards + current_set;
    if (as_planned) move_to_top(planned_now(seat));
    Cards deck = read_cards(kDeck);
    if (deck.empty() || !sound(deck.part(deck.size() - 1, 1))) return;
    truncate_pile(kDeck, --deck_size);
    ai.hand += deck.last();
    if (goes_face_up()) ai.face_up += deck.last();
    write_cards(kHand + holder, ai.hand);
    write_cards(kFaceUp + holder, ai.face_up);
    write_table_text(holder, card_names(ai.face_up));
    if (seated() && !guided() && seats[0].alive && !turns.holds(0)) move_to_top(planned_now(0));
}

}
