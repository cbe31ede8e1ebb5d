// Cards in a row, one byte each: the rank times 8, plus the suit. It never allocates.
#ifndef DECKGRADER_CARDS_H
#define DECKGRADER_CARDS_H

namespace deckgrader {

class Cards {
public:
    enum { kCapacity = 127 };  // more than a deck and every hand together; any beyond it are dropped

    Cards() : count(0) {}
    Cards(const char *given, int size) : count(0) { append(given, size); }

    int size() const { return count; }
    bool empty() const { return !count; }
    const char *begin() const { return cards; }
    const char *end() const { return cards + count; }
    char operator[](int place) const { return cards[place]; }
    char last() const { return cards[count - 1]; }

    int find(char card) const {  // -1 if it is absent
        for (int place = 0; place < count; place++)
            if (cards[place] == card) return place;
        return -1;
    }
    bool holds(char card) const { return find(card) >= 0; }

    // Or as many as there are.
    Cards part(int start, int size) const { return Cards(cards + start, size < count - start ? size : count - start); }

    void operator+=(char card) { append(&card, 1); }
    void operator+=(const Cards &more) { append(more.cards, more.count); }
    Cards operator+(const Cards &more) const {
        Cards all = *this;
        all += more;
        return all;
    }

    bool operator==(const Cards &other) const {
        if (count != other.count) return false;
        for (int place = 0; place < count; place++)
            if (cards[place] != other.cards[place]) return false;
        return true;
    }
    bool operator!=(const Cards &other) const { return !(*this == other); }

private:
    void append(const char *more, int size) {
        int end = count;
        for (int i = 0; i < size && end < kCapacity; i++) cards[end++] = more[i];
        count = end;
    }

    unsigned char count;
    char cards[kCapacity];
};

}

#endif
