// Plays a series, printing only the results: ./poker_iter [GAMES [SEED]].
#include "course.h"

#include <cstdlib>
#include <ctime>
#include <iostream>

int main(int argc, char **argv) {
    int games = argc > 1 ? std::atoi(argv[1]) : 3;
    if (games < 1) {
        std::cerr << "usage: " << argv[0] << " [GAMES [SEED]]" << std::endl;
        return 2;
    }
    std::srand(argc > 2 ? std::atoi(argv[2]) : std::time(0));
    // Static, so that members which you add start as 0, as they do in grading.
    static Poker poker;
    static Player user;
    std::vector<Player_AI> ai = Course::seat_AIs();
    for (int game = 1; game <= games; game++) {
        std::cout << "=== Game " << game << " ===" << std::endl;
        Course::play(poker, user, ai, true);
    }

    int richest = 0, most = user.money;
    for (int seat = 1; seat <= 3; seat++) {
        if (ai[seat - 1].money <= most) continue;
        richest = seat;
        most = ai[seat - 1].money;
    }
    std::cout << "Richest: Player " << richest << std::endl;
    return 0;
}
