// Shows what your functions answer: ./game "0 12" "5 18 9"
#include <iostream>
#include <sstream>

#include "judge.h"

std::vector<int> hands[2];

template <class Value>
static std::ostream &operator<<(std::ostream &out, const std::vector<Value> &values) {
    out << "[";
    for (size_t i = 0; i < values.size(); i++) out << (i ? ", " : "") << values[i];
    return out << "]";
}

int main(int count, char **arguments) {
    const char *samples[] = {"0 13 26 12 25", "1 2 3 4 18"};
    for (int n = 0; n < 2; n++) {
        std::istringstream text(count == 3 ? arguments[n + 1] : samples[n]);
        for (int card; text >> card;) hands[n].push_back(card);
    }
    std::cout << "action_judge() = " << action_judge() << "\nresult() = " << result() << "\n";
    std::vector<int> codes[2];
    for (int n = 0; n < 2; n++) {
        std::cout << "suit_num(" << n << ") = " << suit_num(n) << "\n";
        codes[n] = poker_hand(n);
        std::cout << "poker_hand(" << n << ") = " << codes[n] << "\n";
    }
    std::cout << "poker_winner(p0, p1) = " << poker_winner(codes[0], codes[1]) << "\n";
}
