// Plays your game in the terminal: ./game [SEED]. You need not change or hand in this file.
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <string>

#include "poker3.h"

static std::string names(const Player &player) {
    const char *ranks[] = {"A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"};
    std::string text;
    for (int i = 0; i < 5; i++) text = text + "SHDC"[player.value[i] / 13] + ranks[player.value[i] % 13] + " ";
    return text;
}

int main(int count, char **arguments) {
    std::srand(count > 1 ? std::atoi(arguments[1]) : std::time(0));
    static Poker3 game;
    game.money = 100;
    for (std::string line;;) {
        game.deal();
        std::cout << "You hold " << names(game.user) << "and $" << game.money << ". Bet how many dollars? ";
        if (!getline(std::cin, line)) return 0;
        for (int left = std::atoi(line.c_str()); left > 0; left--) game.betOne();
        std::cout << "Exchange which cards, from 0 to 4? ";
        getline(std::cin, line);
        for (int place = 0; place < 5; place++) game.chosen[place] = line.find('0' + place) != std::string::npos;
        game.change();
        game.user.check();
        game.dealer.check();
        int winner = game.judge();
        game.pay(winner);
        std::cout << "user   " << names(game.user) << "usefulValue " << game.user.usefulValue << "\n"
                  << "dealer " << names(game.dealer) << "usefulValue " << game.dealer.usefulValue << "\n"
                  << "judge() = " << winner << "\n\n";
    }
}
