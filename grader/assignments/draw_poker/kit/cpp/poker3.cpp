// The handout gives every rule. Every member starts as 0, but for money, which the game sets.
#include "poker3.h"

#include <cstdlib>

// Sets usefulValue and point from value.
void Player::check() {
}

// Starts a round: five random cards each.
void Poker3::deal() {
}

// Bets one more dollar.
void Poker3::betOne() {
}

// Replaces the chosen cards with unused ones.
void Poker3::change() {
}

// Both hands have been checked. 0 if the user wins, 1 if the dealer wins, 2 for a push.
int Poker3::judge() {
    return -1;
}

// Settles the bet, given what judge() returned.
void Poker3::pay(int winner) {
}
