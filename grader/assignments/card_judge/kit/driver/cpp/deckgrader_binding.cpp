#include "deckgrader_calls.h"
#include "judge.h"

std::vector<int> hands[2];

void deckgrader::perform(const std::string &command, const Numbers &numbers) {
    if (command == "hands") {
        for (int n = 0; n < 2; n++) hands[n] = counted(numbers)[n];
        return;
    }
    calling(command);
    if (command == "result") returned(result());
    if (command == "action_judge") returned(action_judge());
    if (command == "suit_num") returned(suit_num(numbers[0]));
    if (command == "poker_hand") returned(poker_hand(numbers[0]));
    if (command == "poker_winner") returned(poker_winner(counted(numbers)[0], counted(numbers)[1]));
}
