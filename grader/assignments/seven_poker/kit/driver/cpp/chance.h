// What `rand` returns to the student's code.
#ifndef DECKGRADER_CHANCE_H
#define DECKGRADER_CHANCE_H

#include "wire.h"

namespace deckgrader {

// The script's values, round and round, so that a thousand calls may come before the first card.
void rand_for_shuffle(const Script &script);
void rand_for_play(const Script &script);

}

#endif
