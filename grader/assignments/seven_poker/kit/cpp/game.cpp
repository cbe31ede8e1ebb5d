// One game: the order in which your functions and the course's are called.
#include "course.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <iostream>

bool Course::in_show_result = false;

namespace {

void flush_output() {
    std::cout.flush();
    std::fflush(stdout);
}

// Hides what is printed while it exists, whether through cout or printf.
class Silence {
public:
    explicit Silence(bool wanted) : saved(-1) {
        int nowhere = wanted ? open("/dev/null", O_WRONLY) : -1;
        if (nowhere < 0) return;
        flush_output();
        saved = dup(STDOUT_FILENO);
        dup2(nowhere, STDOUT_FILENO);
        close(nowhere);
    }
    ~Silence() {
        if (saved < 0) return;
        flush_output();
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }

private:
    int saved;
};

// Money, deck, bank and the members that you added to Player or Poker are left alone.
void revive(Player &user, std::vector<Player_AI> &ai) {
    user.name = 0;
    user.mine = user.table = Condition();
    user.my_cards.clear();
    user.my_table_cards.clear();
    user.table_cards.clear();
    for (int seat = 1; seat <= 3; seat++) {
        Player_AI &one = ai[seat - 1];
        one.name = seat;
        Course::mine(one) = one.table = Condition();
        Course::my_cards(one).clear();
        one.my_table_cards.clear();
        one.table_cards.clear();
    }
}

void show_tables(Poker &poker, Player &user, std::vector<Player_AI> &ai) {
    if (user.name != -1) poker.verify_cards(user);
    poker.verify_cards_AI(ai);
    if (user.name != -1) poker.show_table(user);
    poker.show_table_AI(ai);
}

void play_sets(Poker &poker, Player &user, std::vector<Player_AI> &ai) {
    std::cout << "--- First cards ---" << std::endl;
    poker.shuffle_deck();
    poker.first_draw(user);
    poker.first_draw_AI(ai);
    show_tables(poker, user, ai);

    for (int set = 1; set <= 4; set++) {
        std::cout << "--- Set " << set << " ---" << std::endl;
        poker.draw(user, ai);
        show_tables(poker, user, ai);
        if (user.name != -1) poker.go_or_die(user, ai, set);
        poker.go_or_die_AI(user, ai, set);

        int living = user.name != -1;
        for (int i = 0; i < 3; i++) living += ai[i].name != -1;
        if (living == 1) break;
    }
    std::cout << "--- Result ---" << std::endl;
}

}  // namespace

std::vector<Player_AI> Course::seat_AIs() {
    std::vector<Player_AI> ai;
    for (int seat = 1; seat <= 3; seat++) ai.push_back(Player_AI(seat));
    return ai;
}

void Course::play(Poker &poker, Player &user, std::vector<Player_AI> &ai, bool brief) {
    revive(user, ai);
    {
        Silence silence(brief);
        play_sets(poker, user, ai);
    }
    in_show_result = true;
    poker.show_result(user, ai);
    in_show_result = false;

    std::cout << "Money: Player 0 " << user.money;
    for (int seat = 1; seat <= 3; seat++) std::cout << ", Player " << seat << " " << ai[seat - 1].money;
    std::cout << std::endl;
}
