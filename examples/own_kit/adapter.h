// Maps kit/game.h to the driver. docs/own-kit.md explains each line.
#define DG_CARD PlayingCard
#define DG_USER Human
#define DG_AI Robot
#define DG_GAME Casino
#define DG_NEW_CARD PlayingCard(Suit(suit), rank)
#define DG_NEW_USER Human(10000)
#define DG_NEW_AI Robot(seat, 10000)
#define DG_BEFORE_GAME game.stock.clear()

#define DG_SUITS CLUBS, HEARTS, DIAMONDS, SPADES
#define DG_COMBINATIONS HIGH_CARD, PAIR, TWO_PAIRS, TRIPS, RUN, SUITED, BOAT, QUADS, SUITED_RUN, ROYAL

#define DG_CARD_MEMBERS rank, suit
#define DG_CONDITION_MEMBERS kind, rank, suit, low_pair
#define DG_NAME id
#define DG_MONEY chips
#define DG_MINE best, secret_best
#define DG_TABLE showing
#define DG_MY_CARDS hand, secret_hand
#define DG_MY_TABLE_CARDS upcards
#define DG_TABLE_TEXT
#define DG_DECK stock
#define DG_BANK pot

#define DG_SHUFFLE_DECK mix(game.stock)
#define DG_FIRST_DRAW game.open_deal(&user, &ais[0])
#define DG_VERIFY_CARDS game.assess(&user, &ais[0])
#define DG_SHOW_TABLE display(user, &ais[0], ais.size())
#define DG_DRAW game.deal_round(&user, &ais[0], set)
#define DG_GO_OR_DIE game.bet(set, &user, &ais[0])
#define DG_SHOW_RESULT game.settle(&user, &ais[0])
#define DG_STUDENT_CALLS robots_open, robots_assess, robots_display, robots_bet

void Casino::robots_open(Robot *robots) { DG_FIRST_DRAW_AI(robots); }
void Casino::robots_assess(Robot *robots) { DG_VERIFY_CARDS_AI(robots); }
void robots_display(const Robot *robots, int) { DG_SHOW_TABLE_AI(robots); }
void Robot::take_card(Casino *) { DG_DRAW_AI(this); }
void Casino::robots_bet(int, const Human *, Robot *robots) { DG_GO_OR_DIE_AI(robots); }
void Casino::robots_reveal(Robot *robots) { DG_SHOW_RESULT_AI(robots); }
const std::vector<PlayingCard> &Robot::peek() const { DG_GET_MINE(); return secret_hand; }

// Whatever else the course's files define and the header offers.
#include "cards.cpp"
Robot::Robot(int seat, int chips) : id(seat), chips(chips) {}
Rating robot_rating(const std::vector<PlayingCard> &) { DG_FORBIDDEN(); return Rating(); }
