// Compiled for each submission, so it holds only addresses and thunks: each operation on a std::vector
// would be a dozen templates to instantiate. Its names dodge students' macros and globals.
#include <string>
#include <vector>

#include "binding.h"

namespace deckgrader {
// The AIs or the one AI, in whatever form a course's function takes them.
static inline const void *dg_at() { return 0; }
template <class DG_It> static const void *dg_at(const DG_It &dg_it) { return &dg_it; }
template <class DG_It> static const void *dg_at(DG_It *dg_it) { return dg_it; }
template <class DG_It> static const void *dg_at(const std::vector<DG_It *> &dg_all) { return dg_all.at(0); }

template <class DG_It> static int dg_read(const void *dg_it) { return int(*(DG_It *)dg_it); }
template <class DG_It> static void dg_write(void *dg_it, int dg_value) { *(DG_It *)dg_it = DG_It(dg_value); }
static inline void dg_locate(Number *dg_out, int &dg_it) { *dg_out = Number(), dg_out->at = &dg_it; }
template <class DG_It> static void dg_locate(Number *dg_out, DG_It &dg_it) {
    Number dg_number = {&dg_it, dg_read<DG_It>, dg_write<DG_It>};
    *dg_out = dg_number;
}

static inline Number *dg_fields(Members *dg_out, Vector *dg_hand, Vector *dg_face_up) {
    dg_out->hand = dg_hand;
    dg_out->face_up = dg_face_up;
    return dg_out->fields;
}
}
#define DG_CALLED(function, ...) deckgrader::course_called_with(deckgrader::function, deckgrader::dg_at(__VA_ARGS__))
#define DG_FIRST_DRAW_AI(...) DG_CALLED(kFirstDrawAI, __VA_ARGS__)
#define DG_VERIFY_CARDS_AI(...) DG_CALLED(kVerifyCardsAI, __VA_ARGS__)
#define DG_SHOW_TABLE_AI(...) DG_CALLED(kShowTableAI, __VA_ARGS__)
#define DG_GO_OR_DIE_AI(...) DG_CALLED(kGoOrDieAI, __VA_ARGS__)
#define DG_SHOW_RESULT_AI(...) DG_CALLED(kShowResultAI, __VA_ARGS__)
#define DG_DRAW_AI(ai) deckgrader::draw_called_with(deckgrader::dg_at(ai))
#define DG_GET_MINE() DG_CALLED(kGetMine, )
#define DG_FORBIDDEN() DG_CALLED(kLookUp, )
#define DG_VECTOR(it) reinterpret_cast<deckgrader::Vector *>(&(it))

// The student's header and the adapter, as own_kit/adapter.py joins them.
#include "deckgrader_adapter.h"

// Outside the namespace, whose names would hide the course's.
typedef DG_CARD DG_Card;
typedef DG_USER DG_User;
typedef DG_AI DG_Ai;
typedef DG_GAME DG_Game;

static void dg_new_card(void *dg_place, int rank, int suit) { ::new (dg_place) DG_Card(DG_NEW_CARD); }
static void dg_new_ai(void *dg_place, int seat) { ::new (dg_place) DG_Ai(DG_NEW_AI); }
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

static DG_Game *dg_game;
static DG_User *dg_user;
static std::vector<DG_Ai> *dg_ais;

#define DG_VALUE(constant, given) int(constant),
const int suit_numbers[4] = {DG_SUITS_GIVEN(DG_VALUE)};
const int combination_numbers[10] = {DG_COMBINATIONS_GIVEN(DG_VALUE)};
const int owing_steps = DG_OWING_STEPS, dead_steps = DG_DEAD_STEPS;
const int card_bytes = sizeof(DG_Card), ai_bytes = sizeof(DG_Ai);

void check_constants() {
#define DG_CHECK(constant, given) check_constant(#constant, int(constant), int(given));
    DG_SUITS_GIVEN(DG_CHECK)
    DG_COMBINATIONS_GIVEN(DG_CHECK)
}

const void *construct_game(Vector **dg_deck, Vector **dg_seats) {
    dg_game = dg_new_game();
    dg_user = dg_new_user();
    dg_ais = new std::vector<DG_Ai>;
    *dg_deck = DG_VECTOR(dg_game->DG_DECK);
    *dg_seats = DG_VECTOR(*dg_ais);
    return dg_ais;
}

void construct_ai(void *dg_place, int dg_seat) { dg_new_ai(dg_place, dg_seat); }
void construct_card(void *dg_place, int dg_num, int dg_shape) { dg_new_card(dg_place, dg_num, dg_shape); }
void construct_copy(void *dg_place, const void *dg_card) { ::new (dg_place) DG_Card(*(const DG_Card *)dg_card); }
void assign_card(void *dg_to, const void *dg_card) { *(DG_Card *)dg_to = *(const DG_Card *)dg_card; }
void destroy_card(void *dg_card) { ((DG_Card *)dg_card)->~DG_Card(); }

#define DG_MEMBER(member) (dg_ai ? ((DG_Ai *)dg_ai)->DG_AI_##member : dg_user->DG_USER_##member)
#define DG_LOCATE(field) dg_locate(dg_out++, field);
// These two may have other types in the user than in an AI.
#define DG_LOCATE_OWN(member) \
    dg_ai ? dg_locate(dg_out++, ((DG_Ai *)dg_ai)->DG_AI_##member) : dg_locate(dg_out++, dg_user->DG_USER_##member);
#define DG_LOCATE_CONDITION(it) \
    DG_LOCATE(it.DG_CONDITION_MEMBERS_0) DG_LOCATE(it.DG_CONDITION_MEMBERS_1) \
    DG_LOCATE(it.DG_CONDITION_MEMBERS_2) DG_LOCATE(it.DG_CONDITION_MEMBERS_3)

void locate_seat(void *dg_ai, Members *dg_members) {
    Number *dg_out = dg_fields(dg_members, DG_VECTOR(DG_MEMBER(MY_CARDS)), DG_VECTOR(DG_MEMBER(MY_TABLE_CARDS)));
    DG_LOCATE_OWN(NAME) DG_LOCATE_OWN(MONEY) DG_LOCATE(dg_game->DG_BANK)
    DG_LOCATE_CONDITION(DG_MEMBER(TABLE)) DG_LOCATE_CONDITION(DG_MEMBER(MINE))
}

void locate_card(void *dg_card, Number *dg_out) {
    DG_LOCATE(((DG_Card *)dg_card)->DG_CARD_MEMBERS_0) DG_LOCATE(((DG_Card *)dg_card)->DG_CARD_MEMBERS_1)
}

void prepare_series() { dg_before_series(*dg_game, *dg_user, *dg_ais); }
void prepare_game() { dg_before_game(*dg_game, *dg_user, *dg_ais); }

template <class DG_Condition> static void dg_reset(DG_Condition &dg_it) { dg_it = DG_Condition(); }

void clear_conditions(void *dg_ai) {
    dg_reset(DG_MEMBER(TABLE));
    dg_reset(DG_MEMBER(MINE));
}

void assign_table_text(void *dg_ai, const char *dg_text) {
#ifdef DG_AI_TABLE_TEXT
    DG_MEMBER(TABLE_TEXT) = dg_text;
#endif
}

void call_student(int dg_step, int dg_set_number) { dg_call(dg_step, *dg_game, *dg_user, *dg_ais, dg_set_number); }

}
