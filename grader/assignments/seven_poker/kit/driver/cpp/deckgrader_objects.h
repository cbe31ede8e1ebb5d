// The submission's objects, reached through the addresses and thunks of binding.cpp.
#ifndef DECKGRADER_OBJECTS_H
#define DECKGRADER_OBJECTS_H

#include "binding.h"

namespace deckgrader {

inline int read_number(const Number &number, long offset = 0) {
    const char *at = static_cast<const char *>(number.at) + offset;
    return number.read ? number.read(at) : *reinterpret_cast<const int *>(at);
}

void create_game();
void create_ais();
int ai_count();
int seat_of(const void *ai);  // 0 if it is none of the AIs
bool is_all_ais(const void *given);
void set_visitor(const void *ai);

int read_field(int seat, int field);
void read_fields(int seat, int *fields);
void write_field(int seat, int field, int value);
void reset_conditions(int seat);
void write_table_text(int seat, const char *text);

Vector &pile_of(int pile);
int pile_size(int pile);  // negative if it was popped when empty
void truncate_pile(int pile, int size);
void copy_card(int to, int place, int from, int index);  // a place of -1 appends
void stock_new_card(int num, int shape);

}

#endif
