#include "owed.h"

#include "deckgrader_objects.h"

namespace deckgrader {
namespace {

int calls_for[kVisitor + 1];  // by the seat passed, since a kit may have one call for each AI
int users_part_at_first_call;

CourseFunction owed_in(int step) {
    if (!(owing_steps >> step & 1)) return CourseFunction(0);
    if (step == kFirstDraw) return kFirstDrawAI;
    if (step == kVerifyCards) return kVerifyCardsAI;
    return step == kShowTable ? kShowTableAI : kGoOrDieAI;
}

// What the user must have finished changing before the AIs act.
int users_part(int step) {
    if (step == kFirstDraw) return pile_size(kDeck);
    return step == kGoOrDie ? read_field(0, kName) : 0;
}

int most_calls() {
    int most = 0;
    for (int seat = 0; seat <= kVisitor; seat++)
        if (calls_for[seat] > most) most = calls_for[seat];
    return most;
}

}

// Any of the student's functions may use their own verify_cards or show_table, and so the AIs'.
bool is_students_call(CourseFunction function, int step) {
    return function == owed_in(step) || function == owed_in(kVerifyCards) || function == owed_in(kShowTable);
}

void log_students_call(CourseFunction function, int step, int seat) {
    if (function != owed_in(step)) return;
    if (!most_calls()) users_part_at_first_call = users_part(step);
    if (calls_for[seat] < 99) calls_for[seat]++;
}

Cards take_call_log(int step) {
    if (!owed_in(step)) return Cards();
    int calls = most_calls();
    for (int seat = 0; seat <= kVisitor; seat++) calls_for[seat] = 0;
    const char log[] = {char(calls), calls && users_part(step) != users_part_at_first_call};
    return Cards(log, sizeof log);
}

}
