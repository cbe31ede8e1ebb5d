// The console calls that students use. The cursor moves on a terminal; the rest does nothing.
#ifndef DECKGRADER_WINDOWS_H
#define DECKGRADER_WINDOWS_H

#include <stdio.h>
#include <tchar.h>
#include <termios.h>
#include <time.h>

typedef int BOOL, INT;
typedef unsigned UINT;
typedef char CHAR;
typedef short SHORT;
typedef long LONG;
typedef unsigned char BYTE;
typedef unsigned short WORD;
typedef unsigned long DWORD, *LPDWORD;
typedef void *HANDLE, *HWND;
typedef const char *LPCSTR, *LPCTSTR;

struct COORD { SHORT X, Y; };
struct SMALL_RECT { SHORT Left, Top, Right, Bottom; };
struct RECT { LONG left, top, right, bottom; };
struct CONSOLE_CURSOR_INFO { DWORD dwSize; BOOL bVisible; };
struct CONSOLE_SCREEN_BUFFER_INFO {
    COORD dwSize, dwCursorPosition;
    WORD wAttributes;
    SMALL_RECT srWindow;
    COORD dwMaximumWindowSize;
};

#define TRUE 1
#define FALSE 0
#define WINAPI
#define TEXT(text) text
#define INVALID_HANDLE_VALUE ((HANDLE)-1)
#define STD_INPUT_HANDLE ((DWORD)-10)
#define STD_OUTPUT_HANDLE ((DWORD)-11)
#define STD_ERROR_HANDLE ((DWORD)-12)
#define CP_UTF8 65001
#define ENABLE_VIRTUAL_TERMINAL_PROCESSING 4
#define FOREGROUND_BLUE 1
#define FOREGROUND_GREEN 2
#define FOREGROUND_RED 4
#define FOREGROUND_INTENSITY 8
#define BACKGROUND_BLUE 16
#define BACKGROUND_GREEN 32
#define BACKGROUND_RED 64
#define BACKGROUND_INTENSITY 128

#define DECKGRADER_SUCCEEDS(name) inline BOOL name(...) { return TRUE; }
DECKGRADER_SUCCEEDS(Beep)
DECKGRADER_SUCCEEDS(FillConsoleOutputAttribute)
DECKGRADER_SUCCEEDS(FlushConsoleInputBuffer)
DECKGRADER_SUCCEEDS(GetConsoleCP)
DECKGRADER_SUCCEEDS(GetConsoleCursorInfo)
DECKGRADER_SUCCEEDS(GetConsoleMode)
DECKGRADER_SUCCEEDS(GetConsoleOutputCP)
DECKGRADER_SUCCEEDS(GetWindowRect)
DECKGRADER_SUCCEEDS(MoveWindow)
DECKGRADER_SUCCEEDS(SetConsoleCP)
DECKGRADER_SUCCEEDS(SetConsoleCursorInfo)
DECKGRADER_SUCCEEDS(SetConsoleMode)
DECKGRADER_SUCCEEDS(SetConsoleOutputCP)
DECKGRADER_SUCCEEDS(SetConsoleTextAttribute)
DECKGRADER_SUCCEEDS(SetConsoleTitle)
DECKGRADER_SUCCEEDS(SetConsoleTitleA)
DECKGRADER_SUCCEEDS(SetConsoleTitleW)
DECKGRADER_SUCCEEDS(SetConsoleWindowInfo)
inline BOOL SetConsoleScreenBufferSize(HANDLE, COORD) { return TRUE; }

inline void Sleep(DWORD) {}
inline DWORD GetTickCount() { return clock() / (CLOCKS_PER_SEC / 1000); }
inline HANDLE GetStdHandle(DWORD which) { return reinterpret_cast<HANDLE>(which); }
inline HWND GetConsoleWindow() { return 0; }

inline bool deckgrader_on_terminal() {
    termios settings;
    return tcgetattr(1, &settings) == 0;
}

inline BOOL SetConsoleCursorPosition(HANDLE, COORD to) {
    if (deckgrader_on_terminal()) printf("\033[%d;%dH", to.Y + 1, to.X + 1);
    return TRUE;
}

inline BOOL GetConsoleScreenBufferInfo(HANDLE, CONSOLE_SCREEN_BUFFER_INFO *info) {
    CONSOLE_SCREEN_BUFFER_INFO usual = {{80, 25}, {0, 0}, 7, {0, 0, 79, 24}, {80, 25}};
    *info = usual;
    return TRUE;
}

// Its one common use is to blank the whole screen.
inline BOOL FillConsoleOutputCharacter(HANDLE, int, DWORD count, COORD, LPDWORD written) {
    if (count >= 80 * 25 && deckgrader_on_terminal()) printf("\033[2J");
    *written = count;
    return TRUE;
}
#define FillConsoleOutputCharacterA FillConsoleOutputCharacter

inline BOOL CharToOem(const char *from, char *to) {
    while ((*to++ = *from++)) {}
    return TRUE;
}
#define CharToOemA CharToOem

#endif
