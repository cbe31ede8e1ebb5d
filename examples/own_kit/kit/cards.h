// Cards and their ratings. Leave this file as it is.
#ifndef CARDS_H
#define CARDS_H

#include <string>
#include <vector>

// The lower number is the better suit.
enum Suit { SPADES, DIAMONDS, HEARTS, CLUBS };

struct PlayingCard {
    Suit suit;
    short rank;  // 2 to 14, the ace

    PlayingCard(Suit suit, int rank);
};

// Such as "SA H10".
std::string spelled(const std::vector<PlayingCard> &cards);

#endif
