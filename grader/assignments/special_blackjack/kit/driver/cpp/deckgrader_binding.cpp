#include "course.h"
#include "deckgrader_calls.h"
#include "flow.h"

namespace {

deckgrader::Numbers deck;
int drawn, saved, shown, pick;

void report(int answer) {
    const int numbers[] = {step, chip, bet, drawn, saved, shown, answer};
    deckgrader::Lists state(1, deckgrader::Numbers(numbers, numbers + 7));
    state.push_back(player);
    state.push_back(host);
    deckgrader::returned(state);
}

}  // namespace

int draw_card() { return deck.at(drawn++); }
int load() { return saved; }
void save(int chips) { saved = chips; }
void show_card(int card) { shown = card; }
int choose_discard() { return player.empty() ? 0 : pick % player.size(); }

int flow::call(const std::string &function, int argument) {
    bool takes_one = function == "add_bet" || function == "special_func";
    deckgrader::calling(function, deckgrader::Numbers(takes_one ? 1 : 0, argument));
    shown = -1;
    int answer = invoke(function, argument);
    report(answer);
    return answer;
}

void deckgrader::perform(const std::string &command, const Numbers &numbers) {
    if (command == "table") {
        saved = numbers[0];
        flow::specials.assign(numbers.begin() + 1, numbers.end());
    } else if (command == "round") {
        calling(command, Numbers(1, numbers[0]));
        pick = numbers[1];
        deck.assign(numbers.begin() + 2, numbers.end());
        returned(drawn = 0);
    } else if (command == "lay") {
        calling(command);
        Lists state = counted(numbers);
        step = state[0][0], chip = state[0][1], bet = state[0][2], drawn = state[0][3];
        player = state[1], host = state[2];
        report(0);
    } else if (command == "advance") {
        flow::advance();
    } else if (command.find("press_") == 0) {
        flow::press(command.substr(6), numbers[0]);
    } else {
        flow::call(command, numbers.empty() ? 0 : numbers[0]);
    }
}
