// What a driver may ask of the run-time library that is linked into every program.
#ifndef DECKGRADER_RUNTIME_H
#define DECKGRADER_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

// rand() returns these raw values, and then a stream that depends on the seed alone.
// The clock and both counts start again.
void deckgrader_script_rand(const int *values, int count, unsigned seed);

// Calls since the last script.
int deckgrader_rand_calls(void);
int deckgrader_srand_calls(void);

// For `grade play`. A driver leaves standard error alone if it is wanted. In a debugger it also leaves standard
// output alone, writes no trace, sets no timer and does not fork.
int deckgrader_stderr_wanted(void);
int deckgrader_in_debugger(void);
// Just before each call of the student's code, so that a debugger can stop at the one that fails.
void deckgrader_before_call(const char *function);

// Under `memory: true`, reports leaks on standard error now, as it would on exit.
void deckgrader_check_leaks(void);

#ifdef __cplusplus
}
#endif

#endif
