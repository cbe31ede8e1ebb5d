// Plays one game: ./poker [SEED]. The order of play is in game.cpp.
#include "course.h"

#include <cstdlib>
#include <ctime>

int main(int argc, char **argv) {
    std::srand(argc > 1 ? std::atoi(argv[1]) : std::time(0));
    // Static, so that members which you add start as 0, as they do in grading.
    static Poker poker;
    static Player user;
    std::vector<Player_AI> ai = Course::seat_AIs();
    Course::play(poker, user, ai, false);
    return 0;
}
