// The order of play, which both mains share.
#include <iostream>

#include "game.h"

static void new_game(Casino *casino, Human *human, Robot *robots) {
    casino->stock.clear();
    human->id = 0;
    human->hand.clear();
    human->upcards.clear();
    human->best = human->showing = Rating();
    for (int i = 0; i < ROBOTS; i++) robots[i] = Robot(i + 1, robots[i].chips);
}

void play_games(int games) {
    static Casino casino;
    static Human human(10000);
    Robot robots[ROBOTS] = {Robot(1, 10000), Robot(2, 10000), Robot(3, 10000)};
    while (games-- > 0) {
        new_game(&casino, &human, robots);
        mix(casino.stock);
        casino.open_deal(&human, robots);
        casino.assess(&human, robots);
        display(human, robots, ROBOTS);
        for (int round = 1, seats_in = 4; round <= 4 && seats_in > 1; round++) {
            std::cout << "-- Round " << round << " --\n";
            casino.deal_round(&human, robots, round);
            casino.assess(&human, robots);
            display(human, robots, ROBOTS);
            casino.bet(round, &human, robots);
            seats_in = human.id != FOLDED;
            for (int i = 0; i < ROBOTS; i++) seats_in += robots[i].id != FOLDED;
        }
        std::cout << "-- Showdown --\n";
        casino.settle(&human, robots);
        std::cout << "Chips: " << human.chips;
        for (int i = 0; i < ROBOTS; i++) std::cout << " " << robots[i].chips;
        std::cout << std::endl;
    }
}
