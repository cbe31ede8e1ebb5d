// Calls the student's functions so that no fault in one ends the run.
#ifndef DECKGRADER_GUARD_H
#define DECKGRADER_GUARD_H

#include "wire.h"

namespace deckgrader {

// How the student's functions have fared in the run so far.
struct History {
    uint8_t replaced, hung;  // one bit a step
    int faults, wasted_ticks;
    int returns[8], failures[8], slowest_ticks[8], deaths[8];
};

// Shared by the supervisor and the process that plays a series, so it outlives a crash.
struct Ledger : History {
    enum { kMostRecords = 8192, kMostText = 1 << 22 };

    uint32_t games_begun, records, text_size;
    bool finished;
    uint8_t step, set;  // of the latest call
    Record record[kMostRecords];
    char text[kMostText];
};

extern Setup setup;
extern Ledger *ledger;

void arm_guard();
bool is_player();  // and not a process that the student's code forked
void begin_game();
// Fills in the record's ending, and adds what was printed to the ledger.
void guarded_call(int step, int set, Record &record);
void count_fault(int step, Record &record, const char *detail);
// For a call that took its process with it, when the run had begun so many games.
void count_death(int step, uint32_t games);

}

#endif
