// The submission's cards and Conditions, in the trace's own numbers.
#ifndef DECKGRADER_PILES_H
#define DECKGRADER_PILES_H

#include <stdint.h>

#include "deckgrader_cards.h"

namespace deckgrader {

Cards without(const Cards &cards, const Cards &others);
bool holds_all(const Cards &cards, const Cards &others);
bool same_cards(const Cards &some, const Cards &others);
bool sound(const Cards &cards);  // real cards, and none twice
Cards highest(const Cards &cards, int count);
const char *card_names(const Cards &cards);  // until the next call

const Cards &read_cards(int pile);  // the last 56 at most, until that pile is next read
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
