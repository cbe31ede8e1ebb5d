// The driver is built once and never sees poker.h. This is all that it knows of a submission.
#ifndef DECKGRADER_BINDING_H
#define DECKGRADER_BINDING_H

namespace deckgrader {

enum Step {
    kCourse, kShuffleDeck, kFirstDraw, kVerifyCards, kShowTable, kDraw, kGoOrDie, kShowResult, kStart
};

enum CourseFunction {
    kFirstDrawAI = 1, kVerifyCardsAI = 2, kShowTableAI = 4, kDrawAI = 8,
    kGoOrDieAI = 16, kShowResultAI = 32, kGetMine = 64, kLookUp = 128
};

// Seats are 0 to 3. The visitor is whichever object was last passed to draw_AI.
enum { kSeats = 4, kVisitor = 4 };
// A pile is one of these, the last two plus a seat. The stock keeps a copy of each shuffled card.
enum { kDeck, kStock, kHand, kFaceUp = kHand + 5 };
// A field is one of these, the last two plus 0 to 3 for a Condition's name, num, shape and pair.
enum { kName, kMoney, kBank, kTable, kMine = kTable + 4, kFields = kMine + 4 };

// Defined in binding.cpp.
extern const int suit_numbers[4];
extern const int combination_numbers[10];
// One bit a step: those that owe a call for the AIs, and those that a dead user still takes.
extern const int owing_steps, dead_steps;
void check_constants();
void create_game();
void create_ais();
void prepare_game();
int ai_count();
void reset_conditions(int seat);
void read_fields(int seat, int *fields);
void write_field(int seat, int field, int value);
void write_table_text(int seat, const char *text);
const char *pile_memory(int pile, long *bytes);
int read_pile(int pile, int *nums, int *shapes, int most);  // the last `most` cards; returns the size
void truncate_pile(int pile, int size);
void copy_card(int to, int place, int from, int index);  // a place of -1 appends
void stock_new_card(int num, int shape);
void call_student(int step, int set);

// Defined in the driver.
void check_constant(const char *name, int value, int given);
void course_called(CourseFunction function, bool off_seat, int seat = 0);  // 0 for all the AIs
void draw_called(int seat);  // 0 if the visitor is none of the real seats

}

#endif
