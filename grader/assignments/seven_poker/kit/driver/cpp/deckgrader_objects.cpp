#include "deckgrader_objects.h"

#include <new>

namespace deckgrader {
namespace {

const int kStockSize = 52;

Vector *deck, *ais, stock;
const void *all_ais;
char *visitor;

// The student's code may move the AIs, by changing their vector.
struct Located {
    char *ai;
    Members members;
} located[kVisitor + 1];

inline char *ai_in(int seat) { return seat == kVisitor ? visitor : seat ? ais->begin + (seat - 1) * ai_bytes : 0; }

inline const Members &members_of(int seat) {
    Located &last = located[seat];
    if (last.ai != ai_in(seat)) locate_seat(last.ai = ai_in(seat), &last.members);
    return last.members;
}

Vector allocated(long bytes) {
    char *begin = static_cast<char *>(operator new(bytes));
    Vector empty = {begin, begin, begin + bytes};
    return empty;
}

// As push_back does it, so that the student's own vector can go on from here.
void append(Vector &cards, const char *card) {
    if (cards.end == cards.limit) {
        Vector larger = allocated(cards.begin == cards.end ? card_bytes : 2 * (cards.end - cards.begin));
        for (char *old = cards.begin; old < cards.end; old += card_bytes, larger.end += card_bytes) {
            construct_copy(larger.end, old);
            destroy_card(old);
        }
        operator delete(cards.begin);
        cards = larger;
    }
    construct_copy(cards.end, card);
    cards.end += card_bytes;
}

}

void create_game() {
    all_ais = construct_game(&deck, &ais);
    locate_seat(0, &located[0].members);
    stock = allocated(kStockSize * card_bytes);
    create_ais();
    prepare_series();
}

// What is left of earlier ones may be in any state, so it is not touched.
void create_ais() {
    Vector fresh = allocated((kSeats - 1) * ai_bytes);
    for (int seat = 1; seat < kSeats; seat++, fresh.end += ai_bytes) construct_ai(fresh.end, seat);
    *ais = fresh;
}

int ai_count() { return int(ais->end - ais->begin) / ai_bytes; }

int seat_of(const void *ai) {
    int seat = 1;
    for (const char *each = ais->begin; each < ais->end; each += ai_bytes, seat++)
        if (each == ai) return seat;
    return 0;
}

bool is_all_ais(const void *given) { return given == all_ais; }

void set_visitor(const void *ai) { visitor = static_cast<char *>(const_cast<void *>(ai)); }

int read_field(int seat, int field) { return read_number(members_of(seat).fields[field]); }

void read_fields(int seat, int *fields) {
    const Members &members = members_of(seat);
    for (int field = 0; field < kFields; field++) fields[field] = read_number(members.fields[field]);
}

void write_field(int seat, int field, int value) {
    const Number &number = members_of(seat).fields[field];
    if (number.write) number.write(number.at, value);
    else *static_cast<int *>(number.at) = value;
}

void reset_conditions(int seat) { clear_conditions(ai_in(seat)); }

void write_table_text(int seat, const char *text) { assign_table_text(ai_in(seat), text); }

Vector &pile_of(int pile) {
    if (pile < kHand) return pile == kDeck ? *deck : stock;
    return pile < kFaceUp ? *members_of(pile - kHand).hand : *members_of(pile - kFaceUp).face_up;
}

int pile_size(int pile) {
    const Vector &cards = pile_of(pile);
    return int(cards.end - cards.begin) / card_bytes;
}

void truncate_pile(int pile, int size) {
    Vector &cards = pile_of(pile);
    if (pile_size(pile) < 0) cards = Vector();
    for (int left = pile_size(pile); left > size; left--) destroy_card(cards.end -= card_bytes);
}

void copy_card(int to, int place, int from, int index) {
    const char *card = pile_of(from).begin + index * card_bytes;
    if (place < 0) append(pile_of(to), card);
    else assign_card(pile_of(to).begin + place * card_bytes, card);
}

void stock_new_card(int num, int shape) {
    construct_card(stock.end, num, shape);
    stock.end += card_bytes;
}

}
