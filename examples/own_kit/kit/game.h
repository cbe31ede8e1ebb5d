// Add members only where this file says so.
#ifndef GAME_H
#define GAME_H

#include "cards.h"

enum Kind { UNRATED, HIGH_CARD, PAIR, TWO_PAIRS, TRIPS, RUN, SUITED, BOAT, QUADS, SUITED_RUN, ROYAL };

const int FOLDED = -1;
const int ROBOTS = 3;

// The best combination in some cards.
struct Rating {
    Kind kind;
    int rank;      // the highest that counts; a BOAT's triple; the lowest of a RUN or SUITED_RUN
    int low_pair;  // for TWO_PAIRS
    Suit suit;     // the best held of `rank`, or that of the five suited cards

    Rating() : kind(UNRATED), rank(0), low_pair(0), suit(CLUBS) {}
};

struct Human {
    int id;  // 0, or FOLDED
    long chips;
    std::vector<PlayingCard> hand, upcards;
    Rating best, showing;  // of `hand` and of `upcards`

    explicit Human(int chips) : id(0), chips(chips) {}

    // Add your own members here.
};

class Casino;

class Robot {
public:
    int id;  // 1 to 3, or FOLDED
    long chips;
    std::vector<PlayingCard> upcards;
    Rating showing;

    Robot(int seat, int chips);
    void take_card(Casino *casino);
    const std::vector<PlayingCard> &peek() const;  // its whole hand; for settle() only

private:
    friend class Casino;
    bool is_beaten(const Human *human, const Robot *robots) const;
    std::vector<PlayingCard> secret_hand;
    Rating secret_best;
};

class Casino {
public:
    std::vector<PlayingCard> stock;
    int pot;

    Casino() : pot(0) {}

    // Yours, in game.cpp.
    void open_deal(Human *human, Robot *robots);
    void assess(Human *human, Robot *robots);
    void deal_round(Human *human, Robot *robots, int round);
    void bet(int round, Human *human, Robot *robots);
    int settle(Human *human, Robot *robots);

    // The course's, for you to call.
    void robots_open(Robot *robots);
    void robots_assess(Robot *robots);
    void robots_bet(int round, const Human *human, Robot *robots);
    void robots_reveal(Robot *robots);

    // Add your own members here.
};

// Yours.
void mix(std::vector<PlayingCard> &stock);
void display(const Human &human, const Robot *robots, int count);

// The course's. You call the first, and never the second.
void robots_display(const Robot *robots, int count);
Rating robot_rating(const std::vector<PlayingCard> &cards);

#endif
