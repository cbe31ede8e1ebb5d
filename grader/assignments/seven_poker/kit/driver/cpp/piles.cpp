#include "piles.h"

#include <string.h>

#include "deckgrader_lookup.h"
#include "deckgrader_objects.h"

namespace deckgrader {
namespace {

const int kMostRead = 56, kUnknown = 127;
int place_in_stock[128];

// Most piles are read many times between changes.
struct Reading {
    long bytes;
    char memory[2048];
    Cards cards;
} readings[kFaceUp + kVisitor + 1];

// The place of one of the header's constants. Any other value stays, unless it would pass for one.
inline int translate(const int *numbers, int count, int first, int value) {
    if (value >= first && value < first + count && numbers[value - first] == value) return value;
    for (int place = 0; place < count; place++)
        if (numbers[place] == value) return first + place;
    return value >= first && value < first + count ? kUnknown : value;
}

Cards translated(int pile) {
    int size = pile_size(pile), count = size < kMostRead ? size : kMostRead;
    if (count <= 0) return Cards();
    Number members[2];
    locate_card(pile_of(pile).end - count * card_bytes, members);
    char cards[kMostRead];
    for (int i = 0; i < count; i++) {
        int num = read_number(members[0], i * card_bytes);
        int suit = translate(suit_numbers, 4, 1, read_number(members[1], i * card_bytes));
        cards[i] = num >= 0 && num < 16 && suit >= 0 && suit < 8 ? num * 8 + suit : 255;
    }
    return Cards(cards, count);
}

int8_t narrow(int value) { return value < -kUnknown || value > kUnknown ? kUnknown : value; }

}

Cards without(const Cards &cards, const Cards &others) {
    Cards left;
    for (int i = 0; i < cards.size(); i++)
        if (!others.holds(cards[i])) left += cards[i];
    return left;
}

bool holds_all(const Cards &cards, const Cards &others) { return without(others, cards).empty(); }

bool same_cards(const Cards &some, const Cards &others) {
    if (some == others) return true;
    return some.size() == others.size() && holds_all(some, others) && holds_all(others, some);
}

bool sound(const Cards &cards) {
    uint64_t seen = 0;
    for (int i = 0; i < cards.size(); i++) {
        unsigned rank = uint8_t(cards[i]) / 8 - 2, suit = uint8_t(cards[i]) % 8 - 1;
        if (rank >= 13 || suit >= 4 || seen >> (rank * 4 + suit) & 1) return false;
        seen |= uint64_t(1) << (rank * 4 + suit);
    }
    return true;
}

Cards highest(const Cards &cards, int count) {
    char sorted[Cards::kCapacity];
    for (int i = 0; i < cards.size(); i++) {
        int place = i;
        for (; place && sorted[place - 1] < cards[i]; place--) sorted[place] = sorted[place - 1];
        sorted[place] = cards[i];
    }
    return Cards(sorted, cards.size()).part(0, count);
}

const char *card_names(const Cards &cards) {
    static char names[4 * Cards::kCapacity];
    char *next = names;
    for (int i = 0; i < cards.size(); i++) {
        if (i) *next++ = ' ';
        *next++ = " CHDS"[cards[i] % 8];
        if (cards[i] / 8 == 10) *next++ = '1';
        *next++ = "  234567890JQKA"[cards[i] / 8];
    }
    *next = 0;
    return names;
}

const Cards &read_cards(int pile) {
    Reading &last = readings[pile];
    const Vector &now = pile_of(pile);
    long bytes = now.end - now.begin;
    bool fits = bytes >= 0 && bytes <= long(sizeof last.memory);
    bool starts_alike = fits && bytes <= last.bytes && !memcmp(now.begin, last.memory, bytes);
    if (starts_alike && bytes == last.bytes) return last.cards;
    // A deal takes cards off the end of the deck, and leaves the rest as they were read.
    last.cards = starts_alike && last.cards.size() < kMostRead ? last.cards.part(0, pile_size(pile)) : translated(pile);
    last.bytes = fits ? bytes : -1;
    if (fits) memcpy(last.memory, now.begin, bytes);
    return last.cards;
}

void write_card(int pile, int place, char card) { copy_card(pile, place, kStock, place_in_stock[card & 127]); }

void write_cards(int pile, const Cards &cards) {
    truncate_pile(pile, 0);
    for (int i = 0; i < cards.size(); i++) write_card(pile, -1, cards[i]);
}

void take_stock() {
    Cards deck = read_cards(kDeck);
    bool whole = deck.size() == 52 && sound(deck);
    truncate_pile(kStock, 0);
    for (int i = 0; i < 52; i++) {
        int rank = 2 + i / 4, suit = 1 + i % 4;
        if (whole) copy_card(kStock, -1, kDeck, i);
        else stock_new_card(rank, suit_numbers[suit - 1]);
        place_in_stock[whole ? deck[i] : rank * 8 + suit] = i;
    }
}

bool students_turn;

void evaluate(const Cards &cards, int8_t condition[4]) {
    int nums[7], shapes[7], found[4] = {}, count = cards.size() < 7 ? cards.size() : 7;
    for (int i = 0; i < count; i++) {
        nums[i] = cards[i] / 8;
        shapes[i] = cards[i] % 8;
    }
    if (students_turn) course_called(kLookUp, false);
    else if (count && sound(cards)) look_up(nums, shapes, count, found);
    for (int i = 0; i < 4; i++) condition[i] = found[i];
}

void read_condition(const int *fields, int8_t condition[4]) {
    condition[0] = narrow(translate(combination_numbers, 10, 0, fields[0]));
    // A course's number for "not rated yet" loses to every combination, in the student's comparisons too.
    bool rising = combination_numbers[0] < combination_numbers[1];
    if (condition[0] == kUnknown && rising == (fields[0] < combination_numbers[0])) condition[0] = -1;
    condition[1] = narrow(fields[1]);
    condition[2] = narrow(translate(suit_numbers, 4, 1, fields[2]));
    condition[3] = narrow(fields[3]);
}

void write_condition(int seat, int field, const int8_t condition[4]) {
    write_field(seat, field, combination_numbers[condition[0]]);
    write_field(seat, field + 1, condition[1]);
    write_field(seat, field + 2, condition[2] ? suit_numbers[condition[2] - 1] : 0);
    write_field(seat, field + 3, condition[3]);
}

}
