// In some courses' kits, the student's function makes the call that has the AIs take the same step.
#ifndef DECKGRADER_OWED_H
#define DECKGRADER_OWED_H

#include "binding.h"
#include "deckgrader_cards.h"

namespace deckgrader {

// Whether this call is the student's to make now.
bool is_students_call(CourseFunction function, int step);
void log_students_call(CourseFunction function, int step, int seat);
// Of the step that has just ended, for Record.turns: how many calls, and whether the first came early.
Cards take_call_log(int step);

}

#endif
