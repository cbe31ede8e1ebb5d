// Compiled for each submission, so it is kept small. Its names dodge students' macros and globals.
#include <string>
#include <vector>

#include "binding.h"

namespace deckgrader {
static void dg_called(CourseFunction, const void *);
static void dg_draw_for(void *);
}
#define DG_CALLED(function, ais) deckgrader::dg_called(deckgrader::function, ais)
#define DG_DRAW_FOR(ai) deckgrader::dg_draw_for(ai)

#include "adapter.h"

namespace deckgrader {

typedef std::vector<DG_Card> DG_Cards;

static DG_Game *dg_game;
static DG_User *dg_user;
static std::vector<DG_AI> *dg_ais;
static DG_AI *dg_visitor;
static DG_Cards *dg_stock;

#define DG_VALUE(constant, given) constant,
const int suit_numbers[4] = {DG_SUITS(DG_VALUE)};
const int combination_numbers[10] = {DG_COMBINATIONS(DG_VALUE)};

static DG_AI &dg_ai(int dg_seat) { return dg_seat == kVisitor ? *dg_visitor : (*dg_ais)[dg_seat - 1]; }

#define DG_MEMBER(member) (dg_seat ? dg_ai(dg_seat).member : dg_user->member)

static DG_Cards &dg_cards(int dg_pile) {
    if (dg_pile < kHand) return dg_pile == kDeck ? dg_game->DG_DECK : *dg_stock;
    int dg_seat = dg_pile - (dg_pile < kFaceUp ? kHand : kFaceUp);
    return dg_pile < kFaceUp ? DG_MEMBER(DG_HAND) : DG_MEMBER(DG_FACE_UP);
}

static void dg_called(CourseFunction dg_function, const void *dg_given) {
    course_called(dg_function, dg_given && dg_given != dg_ais);
}

static void dg_draw_for(void *dg_given) {
    dg_visitor = static_cast<DG_AI *>(dg_given);
    int dg_seat = ai_count();
    while (dg_seat && &dg_ai(dg_seat) != dg_visitor) dg_seat--;
    draw_called(dg_seat);
}

void check_constants() {
#define DG_CHECK(constant, given) check_constant(#constant, constant, given);
    DG_SUITS(DG_CHECK)
    DG_COMBINATIONS(DG_CHECK)
}

// The course's mains keep these in zeroed storage, so a member with no initialiser starts at 0.
void create_game() {
    dg_game = new (__builtin_calloc(1, sizeof(DG_Game))) DG_Game;
    dg_user = new (__builtin_calloc(1, sizeof(DG_User))) DG_User;
    dg_ais = new std::vector<DG_AI>;
    dg_stock = new DG_Cards;
    create_ais();
}

void create_ais() {
    DG_AI dg_new[] = {DG_NEW_AI(1), DG_NEW_AI(2), DG_NEW_AI(3)};
    std::vector<DG_AI>(dg_new, dg_new + 3).swap(*dg_ais);
}

int ai_count() { return dg_ais->size(); }

template <class DG_Condition> static void dg_reset(DG_Condition &dg_it) { dg_it = DG_Condition(); }

void reset_conditions(int dg_seat) {
    dg_reset(DG_MEMBER(DG_TABLE));
    dg_reset(DG_MEMBER(DG_MINE));
}

void read_fields(int dg_seat, int *dg_out) {
#define DG_READ(member) *dg_out++ = DG_MEMBER(member);
#define DG_READ_TABLE(field) DG_READ(DG_TABLE.field)
#define DG_READ_MINE(field) DG_READ(DG_MINE.field)
    DG_READ(DG_NAME) DG_READ(DG_MONEY)
    *dg_out++ = dg_game->DG_BANK;
    DG_CONDITION(DG_READ_TABLE) DG_CONDITION(DG_READ_MINE)
}

template <class DG_Field> static void dg_set(DG_Field &dg_field, int dg_value) { dg_field = DG_Field(dg_value); }

void write_field(int dg_seat, int dg_field, int dg_value) {
#define DG_WRITE(member) \
    if (!dg_field--) dg_seat ? dg_set(dg_ai(dg_seat).member, dg_value) : dg_set(dg_user->member, dg_value);
#define DG_WRITE_TABLE(field) DG_WRITE(DG_TABLE.field)
#define DG_WRITE_MINE(field) DG_WRITE(DG_MINE.field)
    DG_WRITE(DG_NAME) DG_WRITE(DG_MONEY)
    if (!dg_field--) dg_game->DG_BANK = dg_value;
    DG_CONDITION(DG_WRITE_TABLE) DG_CONDITION(DG_WRITE_MINE)
}

void write_table_text(int dg_seat, const char *dg_text) { DG_MEMBER(DG_TABLE_TEXT) = dg_text; }

int read_pile(int dg_pile, int *dg_nums, int *dg_shapes, int dg_most) {
    DG_Cards &dg_all = dg_cards(dg_pile);
    int dg_size = dg_all.size();
    const DG_Card *dg_card = dg_all.data() + (dg_size > dg_most ? dg_size - dg_most : 0);
    for (const DG_Card *dg_end = dg_all.data() + dg_size; dg_card < dg_end; dg_card++) {
        *dg_nums++ = dg_card->DG_CARD_NUM;
        *dg_shapes++ = dg_card->DG_CARD_SHAPE;
    }
    return dg_size;
}

void truncate_pile(int dg_pile, int dg_size) {
    DG_Cards &dg_all = dg_cards(dg_pile);
    if (int(dg_all.size()) < 0) new (&dg_all) DG_Cards;  // popped when empty
    while (int(dg_all.size()) > dg_size) dg_all.pop_back();
}

void copy_card(int dg_to, int dg_place, int dg_from, int dg_index) {
    const DG_Card &dg_card = dg_cards(dg_from)[dg_index];
    if (dg_place < 0) dg_cards(dg_to).push_back(dg_card);
    else dg_cards(dg_to)[dg_place] = dg_card;
}

void stock_new_card(int dg_num, int dg_shape) {
    const DG_Card dg_card = DG_NEW_CARD(dg_num, dg_shape);
    dg_stock->push_back(dg_card);
}

void call_student(int dg_step, int dg_set_number) {
    switch (dg_step) {
    case kShuffleDeck: DG_SHUFFLE_DECK((*dg_game), (*dg_user), (*dg_ais)); break;
    case kFirstDraw: DG_FIRST_DRAW((*dg_game), (*dg_user), (*dg_ais)); break;
    case kVerifyCards: DG_VERIFY_CARDS((*dg_game), (*dg_user), (*dg_ais)); break;
    case kShowTable: DG_SHOW_TABLE((*dg_game), (*dg_user), (*dg_ais)); break;
    case kDraw: DG_DRAW((*dg_game), (*dg_user), (*dg_ais), dg_set_number); break;
    case kGoOrDie: DG_GO_OR_DIE((*dg_game), (*dg_user), (*dg_ais), dg_set_number); break;
    case kShowResult: DG_SHOW_RESULT((*dg_game), (*dg_user), (*dg_ais)); break;
    }
}

}
