// Logs memory faults and lets the program go on. A line is: kind, detail, and the stack's addresses.
#include "deckgrader_memory.h"

#include <execinfo.h>
#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

namespace deckgrader_memory {

bool neutral;

namespace {

const int MOST_VARIABLES = 160, MOST_FRAMES = 24, MOST_PLACES = 64;
// What AddressSanitizer fills new memory with, and -ftrivial-auto-var-init any other local.
const uint32_t HEAP_FILL = 0xA5A5A5A5, STACK_FILL = 0xFEFEFEFE;
const char *log_file;

__attribute__((constructor(101))) void start() {
    log_file = getenv("DECKGRADER_MEMORY_LOG");
    neutral = !log_file;
}

// Once for each place in each process.
void log(const void *place, const char *kind, const char *detail) {
    static const void *seen[MOST_PLACES];
    static int places;
    if (neutral || places == MOST_PLACES) return;
    for (int i = 0; i < places; i++)
        if (seen[i] == place) return;
    seen[places++] = place;

    void *frames[MOST_FRAMES];
    char line[256 + 20 * MOST_FRAMES];
    int size = sprintf(line, "%s\t%.200s\t", kind, detail);
    for (int i = 0, count = backtrace(frames, MOST_FRAMES); i < count; i++)
        size += sprintf(line + size, "%lx ", reinterpret_cast<unsigned long>(frames[i]));
    line[size++] = '\n';
    int file = open(log_file, O_WRONLY | O_APPEND | O_CREAT, 0600);
    if (write(file, line, size)) close(file);
}

void log_variable(const void *place, unsigned number) {
    char text[16];
    sprintf(text, "%u", number);
    log(place, "unset", text);
}

inline void check_at(const void *place, uint64_t value) {
    uint32_t lower = value, upper = value >> 32;
    if (upper != 0 && upper != ~0u && upper != lower) return;
    if (lower - MARKER < MOST_VARIABLES) log_variable(place, lower - MARKER);
    else if (lower == HEAP_FILL || lower == STACK_FILL) log(place, "unnamed", "");
}

inline void check_real_at(const void *place, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t number = (bits & 0x7FFFFFFF) - REAL_MARKER;
    if (number < MOST_VARIABLES) log_variable(place, number);
}

// As GCC lays them out for the handlers of -fsanitize=bounds.
struct Type { uint16_t kind, info; char name[1]; };
struct Bounds { const char *file; uint32_t line, column; const Type *array, *index; };

}  // namespace

#define CALLER __builtin_return_address(0)

void check(long long value) { check_at(CALLER, value); }
void check(double value) { check_real_at(CALLER, value); }

float real_marker(int number) {
    uint32_t bits = neutral ? 0 : REAL_MARKER | number;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

void check_failed(const char *condition) {
    if (strstr(condition, "size()")) log(CALLER, "index", "");
    else if (strstr(condition, "empty()")) log(CALLER, "empty", "");
}

extern "C" {

void __asan_on_error() {
    if (__asan_report_present()) log(__asan_get_report_pc(), "address", __asan_get_report_description());
}

void __ubsan_handle_out_of_bounds(Bounds *bounds, uintptr_t index) {
    if (neutral) return;
    if (static_cast<uint32_t>(index) - MARKER < MOST_VARIABLES) return check_at(CALLER, index);
    char text[200];
    snprintf(text, sizeof text, "%d %s", static_cast<int>(index), bounds->array->name);
    log(CALLER, "bounds", text);
}

// From -fsanitize=bool.
void __ubsan_handle_load_invalid_value(void *, uintptr_t value) {
    uint32_t byte = value & 0xFF;
    if (byte - 2 < MOST_VARIABLES) log_variable(CALLER, byte - 2);
    else check_at(CALLER, byte * 0x01010101);
}

// From -fsanitize-coverage=trace-cmp, before every comparison.
#define COMPARISON(name, type) \
    void __sanitizer_cov_trace_##name(type a, type b) { check_at(CALLER, a), check_at(CALLER, b); }
COMPARISON(cmp4, uint32_t)
COMPARISON(cmp8, uint64_t)
COMPARISON(const_cmp4, uint32_t)
COMPARISON(const_cmp8, uint64_t)
void __sanitizer_cov_trace_cmpf(float a, float b) { check_real_at(CALLER, a), check_real_at(CALLER, b); }
void __sanitizer_cov_trace_cmpd(double a, double b) { check_real_at(CALLER, a), check_real_at(CALLER, b); }
void __sanitizer_cov_trace_switch(uint64_t value, void *) { check_at(CALLER, value); }

// From -ftrapv, for signed arithmetic. These wrap around, as the usual build does.
#define ARITHMETIC(name, type, sign) \
    type name(type a, type b) { return check_at(CALLER, a), check_at(CALLER, b), a sign b; }
ARITHMETIC(__addvsi3, uint32_t, +)
ARITHMETIC(__subvsi3, uint32_t, -)
ARITHMETIC(__mulvsi3, uint32_t, *)
ARITHMETIC(__addvdi3, uint64_t, +)
ARITHMETIC(__subvdi3, uint64_t, -)
ARITHMETIC(__mulvdi3, uint64_t, *)
}

}  // namespace deckgrader_memory
