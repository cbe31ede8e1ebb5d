#include "piles.h"

#include <algorithm>
#include <cstring>

#include "binding.h"
#include "deckgrader_lookup.h"

namespace deckgrader {
namespace {

const int kMostRead = 56, kUnknown = 127;
int place_in_stock[128];

// Most piles are read many times between changes.
struct Reading {
    long bytes;
    char memory[2048];
    int size;
    Cards cards;
} readings[kFaceUp + kVisitor + 1];

// The place of one of the header's constants. Any other value stays, unless it would pass for one.
int translate(const int *numbers, int count, int first, int value) {
    if (value >= first && value < first + count && numbers[value - first] == value) return value;
    int place = std::find(numbers, numbers + count, value) - numbers;
    if (place < count) return first + place;
    return value >= first && value < first + count ? kUnknown : value;
}

Cards translated(int pile, int &size) {
    int nums[kMostRead], shapes[kMostRead];
    char cards[kMostRead];
    size = read_pile(pile, nums, shapes, kMostRead);
    int count = std::max(0, std::min(size, kMostRead));
    for (int i = 0; i < count; i++) {
        int suit = translate(suit_numbers, 4, 1, shapes[i]);
        cards[i] = nums[i] >= 0 && nums[i] < 16 && suit >= 0 && suit < 8 ? nums[i] * 8 + suit : 255;
    }
    return Cards(cards, count);
}

int8_t narrow(int value) { return value < -kUnknown || value > kUnknown ? kUnknown : value; }

}

bool holds(const Cards &cards, char card) { return cards.find(card) != Cards::npos; }

bool holds_all(const Cards &cards, const Cards &others) { return others.find_first_not_of(cards) == Cards::npos; }

bool same_cards(const Cards &some, const Cards &others) {
    if (some == others) return true;
    return some.size() == others.size() && holds_all(some, others) && holds_all(others, some);
}

bool sound(const Cards &cards) {
    bool seen[128] = {};
    for (size_t i = 0; i < cards.size(); i++) {
        int card = uint8_t(cards[i]), rank = card / 8, suit = card % 8;
        if (rank < 2 || rank > 14 || suit < 1 || suit > 4 || seen[card]) return false;
        seen[card] = true;
    }
    return true;
}

Cards highest(Cards cards, size_t count) {
    std::sort(cards.rbegin(), cards.rend());
    return cards.substr(0, count);
}

std::string card_names(const Cards &cards) {
    std::string names;
    for (size_t i = 0; i < cards.size(); i++) {
        if (i) names += ' ';
        names += " CHDS"[cards[i] % 8];
        if (cards[i] / 8 == 10) names += '1';
        names += "  234567890JQKA"[cards[i] / 8];
    }
    return names;
}

Cards read_cards(int pile, int *size) {
    Reading &last = readings[pile];
    long bytes;
    const char *memory = pile_memory(pile, &bytes);
    bool fits = bytes >= 0 && bytes <= long(sizeof last.memory);
    if (!fits || bytes != last.bytes || memcmp(memory, last.memory, bytes)) {
        last.cards = translated(pile, last.size);
        last.bytes = fits ? bytes : -1;
        if (fits) memcpy(last.memory, memory, bytes);
    }
    if (size) *size = last.size;
    return last.cards;
}

void write_card(int pile, int place, char card) { copy_card(pile, place, kStock, place_in_stock[card & 127]); }

void write_cards(int pile, const Cards &cards) {
    truncate_pile(pile, 0);
    for (size_t i = 0; i < cards.size(); i++) write_card(pile, -1, cards[i]);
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
    int nums[7], shapes[7], found[4] = {}, count = std::min<size_t>(cards.size(), 7);
    for (int i = 0; i < count; i++) {
        nums[i] = cards[i] / 8;
        shapes[i] = cards[i] % 8;
    }
    if (students_turn) course_called(kLookUp, false);
    else if (count && sound(cards)) look_up(nums, shapes, count, found);
    std::copy(found, found + 4, condition);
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
