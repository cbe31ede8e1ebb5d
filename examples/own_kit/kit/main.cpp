#include <cstdlib>
#include <ctime>

void play_games(int games);

int main(int argc, char **argv) {
    std::srand(argc > 1 ? std::atoi(argv[1]) : std::time(0));
    play_games(1);
}
