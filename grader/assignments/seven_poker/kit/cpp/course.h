// The course's own declarations. Your poker.cpp may not use them.
#ifndef COURSE_H
#define COURSE_H

#include "poker.h"

struct Course {
    // In game.cpp.
    static std::vector<Player_AI> seat_AIs();
    static void play(Poker &poker, Player &user, std::vector<Player_AI> &ai, bool brief);
    static bool in_show_result;

    // For the AI, whose cards are private.
    static Condition &mine(Player_AI &one) { return one.mine; }
    static std::vector<Card> &my_cards(Player_AI &one) { return one.my_cards; }
};

#endif
