// The built-in kit's adapter, and so the default for whatever a course's own leaves unsaid.
// docs/own-kit.md describes the format. adapter.py reads this file one line at a time.

// The classes, and how the mains make their objects.
#define DG_CARD Card
#define DG_USER Player
#define DG_AI Player_AI
#define DG_GAME Poker
#define DG_NEW_CARD DG_CARD(rank, suit)
#define DG_NEW_USER DG_USER()
#define DG_NEW_AI DG_AI(seat)
#define DG_NEW_GAME DG_GAME()
#define DG_BEFORE_SERIES
#define DG_BEFORE_GAME

// The constants, weakest first.
#define DG_SUITS CLOVER, HEART, DIAMOND, SPADE
#define DG_COMBINATIONS TOP, ONE_PAIR, TWO_PAIR, TRIPLE, STRAIGHT, FLUSH, FULL_HOUSE, FOUR_CARD, \
    STRAIGHT_FLUSH, ROYAL_STRAIGHT_FLUSH

// The members.
#define DG_CARD_MEMBERS num, shape
#define DG_CONDITION_MEMBERS name, num, shape, pair
#define DG_NAME name
#define DG_MONEY money
#define DG_MINE mine
#define DG_TABLE table
#define DG_MY_CARDS my_cards
#define DG_MY_TABLE_CARDS my_table_cards
#define DG_TABLE_TEXT table_cards
#define DG_DECK deck
#define DG_BANK bank

// The student's functions.
#define DG_SHUFFLE_DECK game.shuffle_deck()
#define DG_FIRST_DRAW game.first_draw(user)
#define DG_VERIFY_CARDS game.verify_cards(user)
#define DG_SHOW_TABLE game.show_table(user)
#define DG_DRAW game.draw(user, ais)
#define DG_GO_OR_DIE game.go_or_die(user, ais, set)
#define DG_SHOW_RESULT game.show_result(user, ais)
#define DG_STUDENT_CALLS

// The course's functions, whose work the driver does.
void DG_GAME::first_draw_AI(std::vector<DG_AI> &dg_ais) { DG_FIRST_DRAW_AI(dg_ais); }
void DG_GAME::verify_cards_AI(std::vector<DG_AI> &dg_ais) { DG_VERIFY_CARDS_AI(dg_ais); }
void DG_GAME::show_table_AI(std::vector<DG_AI> &dg_ais) { DG_SHOW_TABLE_AI(dg_ais); }
void DG_GAME::draw_AI(DG_AI &dg_ai) { DG_DRAW_AI(dg_ai); }
void DG_GAME::go_or_die_AI(DG_USER &, std::vector<DG_AI> &dg_ais, int) { DG_GO_OR_DIE_AI(dg_ais); }
void DG_GAME::show_result_AI(std::vector<DG_AI> &dg_ais) { DG_SHOW_RESULT_AI(dg_ais); }
std::vector<DG_CARD> DG_AI::get_mine() const { DG_GET_MINE(); return DG_AI_MY_CARDS; }
