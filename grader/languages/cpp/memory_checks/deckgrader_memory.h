// Included ahead of a student's file, in the build that looks for memory faults. See memory.py.
#ifndef DECKGRADER_MEMORY_H
#define DECKGRADER_MEMORY_H

#define _GLIBCXX_ASSERTIONS 1
#include <bits/c++config.h>

namespace deckgrader_memory {

extern bool neutral;  // variables start at zero, and nothing is logged
const int MARKER = -0x5A3C1E00;  // its lowest byte is free for a variable's number
const unsigned REAL_MARKER = 0x7FEA5B00;  // likewise; a float's NaN, which arithmetic passes on

void check(long long value);
void check(double value);
void check_failed(const char *condition);
float real_marker(int number);

template <class T> T marker(int number) { return static_cast<T>(neutral ? 0 : MARKER | number); }
template <class T> void mark(T &variable, int number) { variable = marker<T>(number); }
inline void mark(float &variable, int number) { variable = real_marker(number); }
inline void mark(double &variable, int number) { variable = real_marker(number); }
inline void mark(bool &variable, int number) { *reinterpret_cast<char *>(&variable) = neutral ? 0 : 2 + number; }
template <class T> void mark_all(T *first, __SIZE_TYPE__ bytes, int number) {
    for (__SIZE_TYPE__ i = 0; i < bytes / sizeof(T); i++) mark(first[i], number);
}

// For a value that is passed on without being compared or computed with.
template <class T> T &read(T &variable) { return variable; }
inline int &read(int &variable) { return check(0LL | variable), variable; }
inline long &read(long &variable) { return check(0LL | variable), variable; }
inline long long &read(long long &variable) { return check(variable), variable; }
inline float &read(float &variable) { return check(variable), variable; }
inline double &read(double &variable) { return check(variable), variable; }

}  // namespace deckgrader_memory

// The library's own checks of an index would end the program.
#undef __glibcxx_assert
#define __glibcxx_assert(condition) \
    do { if (!(condition)) ::deckgrader_memory::check_failed(#condition); } while (false)

#endif
