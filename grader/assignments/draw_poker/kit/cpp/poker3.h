// Add what you like, but keep these members as they are.
#ifndef POKER3_H
#define POKER3_H

class Player {
public:
    int value[5];     // the cards
    int usefulValue;  // the combination
    int point;        // for judge() to break a tie with, on a scale of your choice

    void check();
};

class Poker3 {
public:
    bool use[52];    // the cards dealt in this round
    bool chosen[5];  // the user's cards that are chosen for the exchange
    Player user, dealer;
    int money, bet;

    void deal();
    void betOne();
    void change();
    int judge();
    void pay(int winner);
};

#endif
