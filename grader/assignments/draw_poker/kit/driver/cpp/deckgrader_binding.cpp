#include "deckgrader_calls.h"
#include "deckgrader_runtime.h"
#include "poker3.h"

namespace deckgrader {
namespace {

int answer = -1;

// In zeroed storage, as in the kit's main.
::Poker3 &game() {
    static ::Poker3 only;
    return only;
}

void lay(const Numbers &cards) {
    for (int card = 0; card < 52; card++) game().use[card] = false;
    for (int i = 0; i < 10; i++) {
        (i < 5 ? game().user : game().dealer).value[i % 5] = cards[i];
        game().use[cards[i]] = true;
    }
}

void exchange(const Numbers &places) {
    for (int place = 0; place < 5; place++) game().chosen[place] = false;
    for (unsigned i = 0; i < places.size(); i++) game().chosen[places[i]] = true;
    game().change();
}

void report() {
    const int scalars[] = {game().money, game().bet, answer, game().user.usefulValue, game().dealer.usefulValue};
    Lists state(4);
    state[0].assign(scalars, scalars + 5);
    for (int i = 0; i < 10; i++) state[1 + i / 5].push_back((i < 5 ? game().user : game().dealer).value[i % 5]);
    for (int card = 0; card < 52; card++)
        if (game().use[card]) state[3].push_back(card);
    returned(state);
}

}  // namespace

void perform(const std::string &command, const Numbers &given) {
    if (command == "new") {
        deckgrader_script_rand(0, 0, given[0]);
        calling("load");
        game().money = given[1];
        returned(game().bet = 0);
        return;
    }
    bool own_winner = command == "pay" && given.empty();
    if (own_winner && (answer < 0 || answer > 2)) return;
    const Numbers numbers = own_winner ? Numbers(1, answer) : given;
    calling(command, command == "lay" ? Numbers() : numbers);
    if (command == "lay") lay(numbers);
    if (command == "stake") game().bet = numbers[0];
    if (command == "deal") game().deal();
    if (command == "betOne") game().betOne();
    if (command == "change") exchange(numbers);
    if (command == "user.check") game().user.check();
    if (command == "dealer.check") game().dealer.check();
    if (command == "judge") answer = game().judge();
    if (command == "pay") game().pay(numbers[0]);
    report();
}

}  // namespace deckgrader
