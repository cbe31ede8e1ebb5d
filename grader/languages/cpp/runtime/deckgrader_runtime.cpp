// Makes a program repeatable and quick: scripted rand, a fixed clock, no sleeping, no shell.
// Every replacement is weak, so that a student's own function of the same name wins.
// C programs get this file too, so it is written in what both languages take.
#include "deckgrader_runtime.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#ifdef __cplusplus
#include <iostream>
#endif

static const long START_TIME = 1500000000;
// The clock stands still for this many readings a second, so that a loop that waits on it ends.
static const long READINGS_PER_SECOND = 1000;

static bool started;
static int *script;
static int script_length, script_capacity;
static unsigned long long state;
static unsigned long long rand_calls;
static int srand_calls;
static long clock_readings;

static void reserve(int length) {
    if (length <= script_capacity) return;
    script_capacity = 2 * length + 64;
    script = (int *)realloc(script, script_capacity * sizeof *script);
    if (!script) abort();
}

static void append(int value) {
    reserve(script_length + 1);
    script[script_length++] = value;
}

// DECKGRADER_RAND holds the seed and then the raw values, with any one character between numbers.
static void start_from_environment() {
    started = true;
    char *rest = getenv("DECKGRADER_RAND");
    if (!rest) return;
    state = (unsigned)strtoul(rest, &rest, 10);
    while (rest[0] && rest[1]) append((int)strtol(rest + 1, &rest, 10));
}

static int next_value() {
    if (!started) start_from_environment();
    unsigned long long index = rand_calls++;
    if (index < (unsigned)script_length) return script[index];
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)(state >> 33);
}

static long long milliseconds() { return clock_readings++ * 1000LL / READINGS_PER_SECOND; }

// Output to a pipe is buffered, so a crash would lose what a terminal had already shown.
static void flush_and_die(int number) {
    fflush(stdout);
#ifdef __cplusplus
    std::cout.flush();
#endif
    raise(number);
}

__attribute__((constructor)) static void flush_on_crash(void) {
    static char room[1 << 16];  // for when the stack has overflowed
    stack_t stack, present;
    memset(&stack, 0, sizeof stack);
    stack.ss_sp = room;
    stack.ss_size = sizeof room;
    // A sanitizer has its own stack and handlers by now, and a driver sets its own later.
    if (!sigaltstack(0, &present) && present.ss_flags & SS_DISABLE) sigaltstack(&stack, 0);
    const int crashes[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV};
    for (unsigned i = 0; i < sizeof crashes / sizeof *crashes; i++) {
        struct sigaction action;
        if (sigaction(crashes[i], 0, &action) || action.sa_handler != SIG_DFL) continue;
        action.sa_handler = flush_and_die;
        action.sa_flags = SA_ONSTACK | SA_RESETHAND;
        sigaction(crashes[i], &action, 0);
    }
}

void deckgrader_script_rand(const int *values, int count, unsigned seed) {
    started = true;
    reserve(count);
    if (count) memcpy(script, values, count * sizeof *script);
    script_length = count;
    state = seed;
    rand_calls = srand_calls = clock_readings = 0;
}

int deckgrader_rand_calls() { return (int)rand_calls; }
int deckgrader_srand_calls() { return srand_calls; }
__attribute__((weak)) void deckgrader_check_leaks() {}

int deckgrader_stderr_wanted() { return getenv("DECKGRADER_STDERR") != 0; }
int deckgrader_in_debugger() { return getenv("DECKGRADER_STOP") != 0; }

#ifdef __cplusplus
extern "C"
#endif
__attribute__((noinline)) void deckgrader_failing_call(void) { __asm__ volatile(""); }

// DECKGRADER_STOP holds the number of calls to let pass, a space, and the function.
void deckgrader_before_call(const char *function) {
    static const char *wanted;
    static long earlier;
    if (!wanted) {
        char *stop = getenv("DECKGRADER_STOP");
        if (stop && *stop) earlier = strtol(stop, &stop, 10);
        wanted = stop && *stop ? stop + 1 : "";
    }
    if (*wanted && !strcmp(wanted, function) && !earlier--) deckgrader_failing_call();
}

// Naming the symbol, not the function, avoids each C library's own spelling of the declaration.
#define QUOTED(text) #text
#define PREFIXED(prefix, symbol) QUOTED(prefix) #symbol
#define SYMBOL(prefix, symbol) PREFIXED(prefix, symbol)
#define REPLACE(type, symbol, parameters)                                                        \
    type replaced_##symbol parameters __asm__(SYMBOL(__USER_LABEL_PREFIX__, symbol))             \
        __attribute__((weak));                                                                   \
    type replaced_##symbol parameters

REPLACE(int, rand, ()) { return next_value(); }
REPLACE(long, random, ()) { return next_value(); }
REPLACE(void, srand, (unsigned unused)) { srand_calls++; }
REPLACE(void, srandom, (unsigned unused)) { srand_calls++; }
// std::random_device::_M_getval
REPLACE(unsigned, _ZNSt13random_device9_M_getvalEv, (void *unused)) { return next_value(); }

REPLACE(long, time, (long *result)) {
    long now = START_TIME + milliseconds() / 1000;
    if (result) *result = now;
    return now;
}
REPLACE(long, clock, ()) { return milliseconds() * 1000; }
// std::chrono::system_clock::now and steady_clock::now
REPLACE(long long, _ZNSt6chrono3_V212system_clock3nowEv, ()) {
    return (START_TIME * 1000LL + milliseconds()) * 1000000;
}
REPLACE(long long, _ZNSt6chrono3_V212steady_clock3nowEv, ()) { return milliseconds() * 1000000; }

REPLACE(unsigned, sleep, (unsigned unused)) { return 0; }
REPLACE(int, usleep, (unsigned unused)) { return 0; }
REPLACE(int, nanosleep, (const void *wanted, void *left)) { return 0; }

// Nothing is run. On a terminal, the commands that clear the screen still do.
REPLACE(int, system, (const char *command)) {
    if (command && (!strcasecmp(command, "cls") || !strcmp(command, "clear")) && isatty(1)) {
        fputs("\033[H\033[2J", stdout);
        fflush(stdout);
    }
    return 0;
}
