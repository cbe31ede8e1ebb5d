#include "game.h"

#include <cstdlib>
#include <iostream>

// `stock` is empty. Draw rand() % 52 until you have each value once, pushing each new card:
// r has rank r % 13 + 1, and the ace is 14.
void mix(std::vector<PlayingCard> &stock) {}

// Give the human three cards from the back of `stock` and turn one up. Then call robots_open().
void Casino::open_deal(Human *human, Robot *robots) {}

// Bring `showing` and `best` up to date, and call robots_assess(). This runs after a fold too.
void Casino::assess(Human *human, Robot *robots) {}

// Print the human's upcards, unless folded, and call robots_display().
void display(const Human &human, const Robot *robots, int count) {}

// One card, face up, to each seat still in, going round from the best `showing`.
// A robot gets its card by take_card().
void Casino::deal_round(Human *human, Robot *robots, int round) {}

// Put 100, 200, 400 or 800 in the pot, or from round 2 fold. Then call robots_bet().
// This runs after a fold too.
void Casino::bet(int round, Human *human, Robot *robots) {}

// Print the hand of each seat still in, then the winner and its combination.
// Pay the winner the pot, and return its seat. Equal runs go by the suit of the top card.
int Casino::settle(Human *human, Robot *robots) { return 0; }
