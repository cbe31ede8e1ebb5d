// Collects what each call prints.
//
// The sure way is a pipe, read after every call. The quick way takes the text out of stdout's buffer, with no
// system call, and puts off cout's flushes. It sees nothing that goes past that buffer, such as a raw write.
// So whatever reaches the pipe then is a sign that the series must be played again, in the sure way.
#ifndef DECKGRADER_OUTPUT_H
#define DECKGRADER_OUTPUT_H

#include <stddef.h>

namespace deckgrader {

// For the supervisor, around each series. The second returns whether any output was missed.
void open_output(bool quickly);
bool close_output();

// For the process that plays it.
void capture_output();
bool output_was_missed();
size_t take_output(const char **text, size_t enough);  // returns more than `enough` if there was more
void print_seat(int seat, const char *label, const char *cards);

void flush_output();

}

#endif
