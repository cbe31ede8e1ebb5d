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

// Seats are 0 to 3. The visitor is an object that was passed to draw_AI, and is none of them.
enum { kSeats = 4, kVisitor = 4 };
// A pile is one of these, the last two plus a seat. The stock keeps a copy of each shuffled card.
enum { kDeck, kStock, kHand, kFaceUp = kHand + 5 };
// A field is one of these, the last two plus 0 to 3 for a Condition's name, num, shape and pair.
enum { kName, kMoney, kBank, kTable, kMine = kTable + 4, kFields = kMine + 4 };

// A member that holds a number. The functions are null for a plain int.
struct Number {
    void *at;
    int (*read)(const void *at);
    void (*write)(void *at, int value);
};

// What a std::vector holds, in every standard library.
struct Vector { char *begin, *end, *limit; };

// Where the members of one seat are.
struct Members {
    Number fields[kFields];
    Vector *hand, *face_up;
};

// Defined in binding.cpp. An `ai` of null stands for the user.
extern const int suit_numbers[4];
extern const int combination_numbers[10];
// One bit a step: those that owe a call for the AIs, and those that a dead user still takes.
extern const int owing_steps, dead_steps;
extern const int card_bytes, ai_bytes;
void check_constants();
const void *construct_game(Vector **deck, Vector **ais);  // returns the AIs' std::vector
void construct_ai(void *at, int seat);
void construct_card(void *at, int num, int shape);
void construct_copy(void *at, const void *card);
void assign_card(void *to, const void *card);
void destroy_card(void *card);
void locate_seat(void *ai, Members *members);
void locate_card(void *card, Number *num_and_shape);
void prepare_series();
void prepare_game();
void clear_conditions(void *ai);
void assign_table_text(void *ai, const char *text);
void call_student(int step, int set);

// Defined in the driver.
void check_constant(const char *name, int value, int given);
void course_called(CourseFunction function, bool off_seat, int seat = 0);  // 0 for all the AIs
void course_called_with(CourseFunction function, const void *ais);  // or with one AI, or with null
void draw_called_with(const void *ai);

}

#endif
