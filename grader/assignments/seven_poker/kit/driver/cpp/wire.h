// The script that the driver reads and the trace that it writes. wire.py describes both.
#ifndef DECKGRADER_WIRE_H
#define DECKGRADER_WIRE_H

#include <stdint.h>

namespace deckgrader {

enum Ending { kReturned, kSkipped, kCrashed, kThrew, kExited, kHung, kOutOfMemory };
enum Aid { kRepaired = 1, kRevived = 2, kAfterFault = 4 };
enum Note {
    kChangedAI = 1, kDrewOffSeat = 2, kReadInput = 4, kSeededRand = 8,
    kFlooded = 16, kChangedCards = 32, kChangedDeck = 64
};
enum Keeping { kLetDie, kRevive, kNeverAsk, kLayOut };

const int kRandRounds = 22;

#pragma pack(push, 1)

struct Setup {
    uint8_t face_up_cards, last_card_face_down, guided, replaced, hung, debugging;
    int32_t stakes[4];
    uint32_t games;
};

struct Script {
    uint8_t starts_series, keeping, scripted_deaths, dies[4];
    char hands[4][7], deck[52];
    uint8_t value_count, values[128];
};

template <int capacity> struct Pile {
    uint8_t size;
    char cards[capacity];
};

struct Record {
    uint8_t step, set, ending, aid, notes, called, off_seat;
    Pile<9> turns;
    uint16_t text_size, detail_size, deck_size;
    Pile<56> deck;
    Pile<12> hand, face_up;
    int8_t name;
    uint8_t living_ais;
    int32_t money[4], bank;
    int8_t table[4], mine[4], ai_tables[3][4];
    Pile<7> ai_hands[3];
};

struct BlockHead {
    char magic[8];
    uint32_t first_game, records, text_size;
};

#pragma pack(pop)

}

#endif
