#include "chance.h"

#include <stdlib.h>
#include <string.h>

#include "deckgrader_runtime.h"
#include "piles.h"

namespace deckgrader {
namespace {

// From the user's first cards, so that a replay, and a game that differs only unseen, get the same.
unsigned seed_of(const Script &script) {
    Cards first = highest(Cards(script.deck + 52 - 3, 3), 3);
    return (first[0] << 16 | first[1] << 8 | first[2]) * 2654435761u;
}

// From the middle of the r-th part of the range, and r modulo 52: both ways of scaling give r.
int raw_value(int r) {
    const int span = RAND_MAX / 52;
    int middle = r * span + span / 2;
    return middle - middle % 52 + r;
}

}

void rand_for_shuffle(const Script &script) {
    int values[kRandRounds * sizeof script.values], count = script.value_count;
    // A card that comes again has another raw value, as it would with a real rand.
    int times[52] = {};
    for (int i = 0; i < count; i++) values[i] = raw_value(script.values[i]) + 52 * times[script.values[i]]++;
    for (int round = 1; round < kRandRounds; round++) memcpy(values + round * count, values, count * sizeof *values);
    deckgrader_script_rand(values, kRandRounds * count, seed_of(script));
}

void rand_for_play(const Script &script) { deckgrader_script_rand(0, 0, seed_of(script)); }

}
