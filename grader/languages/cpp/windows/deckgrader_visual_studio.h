// What Visual Studio's own headers give a program without being asked.
#ifndef DECKGRADER_VISUAL_STUDIO_H
#define DECKGRADER_VISUAL_STUDIO_H

#include <climits>
#include <clocale>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <ctype.h>
#include <limits>
#include <math.h>
#include <stdexcept>
#include <string>

#define __int64 long long
#define __cdecl
#define _countof(array) (sizeof(array) / sizeof *(array))
#define _stricmp strcasecmp
#define _strcmpi strcasecmp
#define _strnicmp strncasecmp
#define _strdup strdup
#define _snprintf snprintf
#define printf_s printf
#define fprintf_s fprintf
#define strtok_s strtok_r

typedef int errno_t;

inline void _sleep(unsigned long) {}
inline void deckgrader_pause() { fflush(stdout); }

// The *_s scanners take a buffer's size after each %s, %c and %[. The plain ones must not see those.
inline void deckgrader_targets(const char *format, va_list arguments, void **targets, int room) {
    while (room && (format = strchr(format, '%'))) {
        bool stored = *++format != '*' && *format != '%';
        format += strspn(format, "*0123456789hlLzjt");
        if (!*format) return;
        if (stored) *targets++ = va_arg(arguments, void *), room--;
        if (stored && strchr("sc[", *format)) (void)va_arg(arguments, unsigned);
        format++;
    }
}

#define DECKGRADER_SCAN(scanner, source)                                                            \
    void *to[12] = {0};                                                                             \
    va_list arguments;                                                                              \
    va_start(arguments, format);                                                                    \
    deckgrader_targets(format, arguments, to, 12);                                                  \
    va_end(arguments);                                                                              \
    return scanner(source, format, to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7], to[8],   \
                   to[9], to[10], to[11])

inline int scanf_s(const char *format, ...) { DECKGRADER_SCAN(fscanf, stdin); }
inline int fscanf_s(FILE *file, const char *format, ...) { DECKGRADER_SCAN(fscanf, file); }
inline int sscanf_s(const char *text, const char *format, ...) { DECKGRADER_SCAN(sscanf, text); }

#define DECKGRADER_PRINT                                                                            \
    va_list arguments;                                                                              \
    va_start(arguments, format);                                                                    \
    int length = vsnprintf(to, size, format, arguments);                                            \
    va_end(arguments);                                                                              \
    return length

inline int sprintf_s(char *to, size_t size, const char *format, ...) { DECKGRADER_PRINT; }
template <size_t size> int sprintf_s(char (&to)[size], const char *format, ...) { DECKGRADER_PRINT; }

inline errno_t strncpy_s(char *to, size_t size, const char *from, size_t count) {
    return snprintf(to, size, "%.*s", static_cast<int>(count < size ? count : size), from) < 0;
}
inline errno_t strcpy_s(char *to, size_t size, const char *from) { return strncpy_s(to, size, from, size); }
inline errno_t strcat_s(char *to, size_t size, const char *from) {
    return strcpy_s(to + strlen(to), size - strlen(to), from);
}
template <size_t size> errno_t strncpy_s(char (&to)[size], const char *from, size_t count) {
    return strncpy_s(to, size, from, count);
}
template <size_t size> errno_t strcpy_s(char (&to)[size], const char *from) { return strcpy_s(to, size, from); }
template <size_t size> errno_t strcat_s(char (&to)[size], const char *from) { return strcat_s(to, size, from); }
inline errno_t memcpy_s(void *to, size_t size, const void *from, size_t count) {
    return count > size || !memcpy(to, from, count);
}

inline char *gets_s(char *to, size_t size) {
    if (!fgets(to, static_cast<int>(size), stdin)) return 0;
    to[strcspn(to, "\n")] = 0;
    return to;
}
template <size_t size> char *gets_s(char (&to)[size]) { return gets_s(to, size); }

inline errno_t fopen_s(FILE **file, const char *name, const char *mode) { return !(*file = fopen(name, mode)); }
inline errno_t localtime_s(tm *result, const time_t *moment) { return !localtime_r(moment, result); }

inline char *_itoa(int value, char *to, int base) {
    unsigned rest = base == 10 && value < 0 ? -static_cast<unsigned>(value) : value;
    std::string digits;
    do digits.insert(digits.begin(), "0123456789abcdefghijklmnopqrstuvwxyz"[rest % base]);
    while (rest /= base);
    return strcpy(to, ((base == 10 && value < 0 ? "-" : "") + digits).c_str());
}
inline errno_t _itoa_s(int value, char *to, size_t, int base) { return !_itoa(value, to, base); }
inline errno_t _itoa_s(int value, char *to, int base) { return !_itoa(value, to, base); }

#endif
