#include "cards.h"

PlayingCard::PlayingCard(Suit suit, int rank) : suit(suit), rank(rank) {}

std::string spelled(const std::vector<PlayingCard> &cards) {
    std::string text;
    for (unsigned i = 0; i < cards.size(); i++) {
        if (i) text += ' ';
        text += "SDHC"[cards[i].suit & 3];
        if (cards[i].rank == 10) text += '1';
        text += "??234567890JQKA?"[cards[i].rank & 15];
    }
    return text;
}
