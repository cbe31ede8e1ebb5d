#include <cstdlib>
#include <ctime>

void play_games(int games);

int main(int argc, char **argv) {
    std::srand(std::time(0));
    play_games(argc > 1 ? std::atoi(argv[1]) : 3);
}
