// Single keys, read from the terminal without waiting for Enter.
#ifndef DECKGRADER_CONIO_H
#define DECKGRADER_CONIO_H

#include <stdio.h>
#include <termios.h>

inline int deckgrader_key(bool echo) {
    fflush(stdout);
    termios usual, single_keys;
    bool terminal = tcgetattr(0, &usual) == 0;
    if (terminal) {
        single_keys = usual;
        single_keys.c_lflag &= ~(ICANON | (echo ? 0 : ECHO));
        tcsetattr(0, TCSANOW, &single_keys);
    }
    int key = getchar();
    if (terminal) tcsetattr(0, TCSANOW, &usual);
    return key == '\n' ? '\r' : key;
}

inline int _getch() { return deckgrader_key(false); }
inline int getch() { return deckgrader_key(false); }
inline int _getche() { return deckgrader_key(true); }
inline int getche() { return deckgrader_key(true); }
inline int _putch(int character) { return putchar(character); }
#define _cprintf printf

// Every other call says yes, so that both waiting for a key and draining the keys come to an end.
inline int _kbhit() {
    static int calls;
    return calls++ % 2;
}
inline int kbhit() { return _kbhit(); }

#endif
