// The handout gives every rule. The game fills `hands` before it calls your functions.
#include "judge.h"

using namespace std;

// How the blackjack round ends for the player: 0 bust, 1 loss, 2 draw, 3 win with a blackjack, 4 win.
int result() {
    return 5;
}

// What the player can do: 0 bust, 1 blackjack, 2 double, hit or stand, 3 hit or stand.
int action_judge() {
    return -1;
}

// The suits and ranks of hands[n].
vector<vector<int> > suit_num(int n) {
    return vector<vector<int> >();
}

// The best poker hand in hands[n]: its code, and then the ranks that break a tie.
vector<int> poker_hand(int n) {
    return vector<int>(1, 10);
}

// Compares two answers of poker_hand: 0 if p0 wins, 1 if p1 wins, 2 for a draw, 99 for an error.
int poker_winner(vector<int> p0, vector<int> p1) {
    return 99;
}
