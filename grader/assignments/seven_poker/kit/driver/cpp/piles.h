// The submission's cards and Conditions, in the trace's own numbers.
#ifndef DECKGRADER_PILES_H
#define DECKGRADER_PILES_H

#include <stdint.h>

#include <string>

namespace deckgrader {

typedef std::string Cards;  // one byte a card: its rank times 8, plus its suit

bool holds(const Cards &cards, char card);
bool holds_all(const Cards &cards, const Cards &others);
bool same_cards(const Cards &some, const Cards &others);
bool sound(const Cards &cards);  // real cards, and none twice
Cards highest(Cards cards, size_t count);
std::string card_names(const Cards &cards);

Cards read_cards(int pile, int *size = 0);
void write_cards(int pile, const Cards &cards);
void write_card(int pile, int place, char card);
// Cards are always copied from the student's shuffle, so members added to Card keep their values.
void take_stock();

// While this is set, a call of `evaluate` is the student's: it is recorded, and evaluates nothing.
extern bool students_turn;
void evaluate(const Cards &cards, int8_t condition[4]);
void read_condition(const int *fields, int8_t condition[4]);
void write_condition(int seat, int field, const int8_t condition[4]);

}

#endif
