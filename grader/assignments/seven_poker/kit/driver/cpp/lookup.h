// Stands in for the kit's lookup.h: a student's call is recorded, and evaluates nothing.
#ifndef DECKGRADER_NO_LOOKUP_H
#define DECKGRADER_NO_LOOKUP_H

#include "binding.h"

static inline void look_up(const int *, const int *, int, int condition[4]) {
    deckgrader::course_called(deckgrader::kLookUp, false);
    condition[0] = condition[1] = condition[2] = condition[3] = 0;
}

#endif
