// Compiled for each submission, so it is kept small. Its names dodge students' macros and globals.
#include <string>
#include <vector>

#include "binding.h"

namespace deckgrader {
static void dg_called(CourseFunction, const void *);
static void dg_draw_for(const void *);

// The AIs or the one AI, in whatever form a course's function takes them.
static inline const void *dg_at() { return 0; }
template <class DG_It> static const void *dg_at(const DG_It &dg_it) { return &dg_it; }
template <class DG_It> static const void *dg_at(DG_It *dg_it) { return dg_it; }
template <class DG_It> static const void *dg_at(const std::vector<DG_It *> &dg_all) { return dg_all.at(0); }
}
#define DG_CALLED(function, ...) deckgrader::dg_called(deckgrader::function, deckgrader::dg_at(__VA_ARGS__))
#define DG_FIRST_DRAW_AI(...) DG_CALLED(kFirstDrawAI, __VA_ARGS__)
#define DG_VERIFY_CARDS_AI(...) DG_CALLED(kVerifyCardsAI, __VA_ARGS__)
#define DG_SHOW_TABLE_AI(...) DG_CALLED(kShowTableAI, __VA_ARGS__)
#define DG_GO_OR_DIE_AI(...) DG_CALLED(kGoOrDieAI, __VA_ARGS__)
#define DG_SHOW_RESULT_AI(...) DG_CALLED(kShowResultAI, __VA_ARGS__)
#define DG_DRAW_AI(ai) deckgrader::dg_draw_for(deckgrader::dg_at(ai))
#define DG_GET_MINE() DG_CALLED(kGetMine, )
#define DG_FORBIDDEN() DG_CALLED(kLookUp, )

// The student's header and the adapter, as own_kit/adapter.py joins them.
#include "deckgrader_adapter.h"

// Outside the namespace, whose names would hide the course's.
typedef DG_CARD DG_Card;
typedef DG_USER DG_User;
typedef DG_AI DG_Ai;
typedef DG_GAME DG_Game;

static DG_Card dg_new_card(int rank, int suit) { return DG_NEW_CARD; }
static DG_Ai dg_new_ai(int seat) { return DG_NEW_AI; }
// The course's mains keep these in zeroed storage, so a member with no initialiser starts at 0.
static DG_Game *dg_new_game() { return new (__builtin_calloc(1, sizeof(DG_Game))) DG_NEW_GAME; }
static DG_User *dg_new_user() { return new (__builtin_calloc(1, sizeof(DG_User))) DG_NEW_USER; }
static void dg_before_series(DG_Game &game, DG_User &user, std::vector<DG_Ai> &ais) { DG_BEFORE_SERIES; }
static void dg_before_game(DG_Game &game, DG_User &user, std::vector<DG_Ai> &ais) { DG_BEFORE_GAME; }

static void dg_call(int dg_step, DG_Game &game, DG_User &user, std::vector<DG_Ai> &ais, int set) {
    switch (dg_step) {
    case deckgrader::kShuffleDeck: { DG_SHUFFLE_DECK; } break;
    case deckgrader::kFirstDraw: { DG_FIRST_DRAW; } break;
    case deckgrader::kVerifyCards: { DG_VERIFY_CARDS; } break;
    case deckgrader::kShowTable: { DG_SHOW_TABLE; } break;
    case deckgrader::kDraw: { DG_DRAW; } break;
    case deckgrader::kGoOrDie: { DG_GO_OR_DIE; } break;
    case deckgrader::kShowResult: { DG_SHOW_RESULT; } break;
    }
}

namespace deckgrader {

typedef std::vector<DG_Card> DG_Cards;

static DG_Game *dg_game;
static DG_User *dg_user;
static std::vector<DG_Ai> *dg_ais;
static DG_Ai *dg_visitor;
static DG_Cards *dg_stock;

#define DG_VALUE(constant, given) int(constant),
const int suit_numbers[4] = {DG_SUITS_GIVEN(DG_VALUE)};
const int combination_numbers[10] = {DG_COMBINATIONS_GIVEN(DG_VALUE)};
const int owing_steps = DG_OWING_STEPS, dead_steps = DG_DEAD_STEPS;

static DG_Ai &dg_ai(int dg_seat) { return dg_seat == kVisitor ? *dg_visitor : (*dg_ais)[dg_seat - 1]; }

#define DG_MEMBER(member) (dg_seat ? dg_ai(dg_seat).DG_AI_##member : dg_user->DG_USER_##member)

static DG_Cards &dg_cards(int dg_pile) {
    if (dg_pile < kHand) return dg_pile == kDeck ? dg_game->DG_DECK : *dg_stock;
    int dg_seat = dg_pile - (dg_pile < kFaceUp ? kHand : kFaceUp);
    return dg_pile < kFaceUp ? DG_MEMBER(MY_CARDS) : DG_MEMBER(MY_TABLE_CARDS);
}

static int dg_seat_of(const void *dg_given) {
    int dg_seat = ai_count();
    while (dg_seat && &dg_ai(dg_seat) != dg_given) dg_seat--;
    return dg_seat;
}

static void dg_called(CourseFunction dg_function, const void *dg_given) {
    int dg_seat = dg_seat_of(dg_given);
    course_called(dg_function, dg_given && dg_given != dg_ais && !dg_seat, dg_seat < kSeats ? dg_seat : 0);
}

static void dg_draw_for(const void *dg_given) {
    dg_visitor = static_cast<DG_Ai *>(const_cast<void *>(dg_given));
    draw_called(dg_seat_of(dg_given));
}

void check_constants() {
#define DG_CHECK(constant, given) check_constant(#constant, int(constant), int(given));
    DG_SUITS_GIVEN(DG_CHECK)
    DG_COMBINATIONS_GIVEN(DG_CHECK)
}

void create_game() {
    dg_game = dg_new_game();
    dg_user = dg_new_user();
    dg_ais = new std::vector<DG_Ai>;
    dg_stock = new DG_Cards;
    create_ais();
    dg_before_series(*dg_game, *dg_user, *dg_ais);
}

void create_ais() {
    DG_Ai dg_new[] = {dg_new_ai(1), dg_new_ai(2), dg_new_ai(3)};
    std::vector<DG_Ai>(dg_new, dg_new + 3).swap(*dg_ais);
}

void prepare_game() { dg_before_game(*dg_game, *dg_user, *dg_ais); }

int ai_count() { return dg_ais->size(); }

template <class DG_Condition> static void dg_reset(DG_Condition &dg_it) { dg_it = DG_Condition(); }

void reset_conditions(int dg_seat) {
    dg_reset(DG_MEMBER(TABLE));
    dg_reset(DG_MEMBER(MINE));
}

#define DG_CONDITION(X, it) \
    X(it.DG_CONDITION_MEMBERS_0) X(it.DG_CONDITION_MEMBERS_1) X(it.DG_CONDITION_MEMBERS_2) X(it.DG_CONDITION_MEMBERS_3)

void read_fields(int dg_seat, int *dg_out) {
#define DG_READ(field) *dg_out++ = int(field);
    DG_READ(DG_MEMBER(NAME)) DG_READ(DG_MEMBER(MONEY)) DG_READ(dg_game->DG_BANK)
    DG_CONDITION(DG_READ, DG_MEMBER(TABLE)) DG_CONDITION(DG_READ, DG_MEMBER(MINE))
}

template <class DG_Field> static void dg_set(DG_Field &dg_field, int dg_value) { dg_field = DG_Field(dg_value); }

void write_field(int dg_seat, int dg_field, int dg_value) {
#define DG_WRITE(field) if (!dg_field--) dg_set(field, dg_value);
#define DG_WRITE_OWN(member) \
    if (!dg_field--) dg_seat ? dg_set(dg_ai(dg_seat).DG_AI_##member, dg_value) : dg_set(dg_user->DG_USER_##member, dg_value);
    DG_WRITE_OWN(NAME) DG_WRITE_OWN(MONEY) DG_WRITE(dg_game->DG_BANK)
    DG_CONDITION(DG_WRITE, DG_MEMBER(TABLE)) DG_CONDITION(DG_WRITE, DG_MEMBER(MINE))
}

void write_table_text(int dg_seat, const char *dg_text) {
#ifdef DG_AI_TABLE_TEXT
    DG_MEMBER(TABLE_TEXT) = dg_text;
#endif
}

const char *pile_memory(int dg_pile, long *dg_bytes) {
    DG_Cards &dg_all = dg_cards(dg_pile);
    *dg_bytes = dg_all.size() * sizeof(DG_Card);
    return reinterpret_cast<const char *>(dg_all.data());
}

int read_pile(int dg_pile, int *dg_nums, int *dg_shapes, int dg_most) {
    DG_Cards &dg_all = dg_cards(dg_pile);
    int dg_size = dg_all.size();
    const DG_Card *dg_card = dg_all.data() + (dg_size > dg_most ? dg_size - dg_most : 0);
    for (const DG_Card *dg_end = dg_all.data() + dg_size; dg_card < dg_end; dg_card++) {
        *dg_nums++ = int(dg_card->DG_CARD_MEMBERS_0);
        *dg_shapes++ = int(dg_card->DG_CARD_MEMBERS_1);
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
    const DG_Card dg_card = dg_new_card(dg_num, dg_shape);
    dg_stock->push_back(dg_card);
}

void call_student(int dg_step, int dg_set_number) { dg_call(dg_step, *dg_game, *dg_user, *dg_ais, dg_set_number); }

}
