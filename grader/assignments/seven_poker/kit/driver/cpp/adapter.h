// Maps the kit's poker.h to the driver. A course with a header of its own writes its own copy.
#include "poker.h"

typedef Card DG_Card;
typedef Player DG_User;
typedef Player_AI DG_AI;
typedef Poker DG_Game;

// The constants as handed out, weakest first.
#define DG_SUITS(X) X(CLOVER, 1) X(HEART, 2) X(DIAMOND, 3) X(SPADE, 4)
#define DG_COMBINATIONS(X) \
    X(TOP, 0) X(ONE_PAIR, 1) X(TWO_PAIR, 2) X(TRIPLE, 3) X(STRAIGHT, 4) X(FLUSH, 5) \
    X(FULL_HOUSE, 6) X(FOUR_CARD, 7) X(STRAIGHT_FLUSH, 8) X(ROYAL_STRAIGHT_FLUSH, 9)

// The members' names.
#define DG_CARD_NUM num
#define DG_CARD_SHAPE shape
#define DG_CONDITION(X) X(name) X(num) X(shape) X(pair)
#define DG_NAME name
#define DG_MONEY money
#define DG_MINE mine
#define DG_TABLE table
#define DG_HAND my_cards
#define DG_FACE_UP my_table_cards
#define DG_TABLE_TEXT table_cards
#define DG_DECK deck
#define DG_BANK bank

#define DG_NEW_CARD(rank, suit) Card(rank, suit)
#define DG_NEW_AI(seat) Player_AI(seat)

// The student's functions.
#define DG_SHUFFLE_DECK(game, user, ais) game.shuffle_deck()
#define DG_FIRST_DRAW(game, user, ais) game.first_draw(user)
#define DG_VERIFY_CARDS(game, user, ais) game.verify_cards(user)
#define DG_SHOW_TABLE(game, user, ais) game.show_table(user)
#define DG_DRAW(game, user, ais, set) game.draw(user, ais)
#define DG_GO_OR_DIE(game, user, ais, set) game.go_or_die(user, ais, set)
#define DG_SHOW_RESULT(game, user, ais) game.show_result(user, ais)

// The course's functions, which the driver plays.
void Poker::first_draw_AI(std::vector<Player_AI> &dg_ais) { DG_CALLED(kFirstDrawAI, &dg_ais); }
void Poker::verify_cards_AI(std::vector<Player_AI> &dg_ais) { DG_CALLED(kVerifyCardsAI, &dg_ais); }
void Poker::show_table_AI(std::vector<Player_AI> &dg_ais) { DG_CALLED(kShowTableAI, &dg_ais); }
void Poker::go_or_die_AI(Player &, std::vector<Player_AI> &dg_ais, int) { DG_CALLED(kGoOrDieAI, &dg_ais); }
void Poker::show_result_AI(std::vector<Player_AI> &dg_ais) { DG_CALLED(kShowResultAI, &dg_ais); }
void Poker::draw_AI(Player_AI &dg_ai) { DG_DRAW_FOR(&dg_ai); }

std::vector<Card> Player_AI::get_mine() const {
    DG_CALLED(kGetMine, 0);
    return my_cards;
}
