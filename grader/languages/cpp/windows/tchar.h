#ifndef DECKGRADER_TCHAR_H
#define DECKGRADER_TCHAR_H

typedef char TCHAR, _TCHAR;
#define _T(text) text
#define _tmain main
#define _tprintf printf
#define _tsetlocale setlocale

#endif
