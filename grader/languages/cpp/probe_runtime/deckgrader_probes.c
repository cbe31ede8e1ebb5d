/* Logs the probes that each call hits, in the format that languages/probes.py gives.
 * The log is mapped, so it survives a crash, a fork and a kill. This file is both C90 and C++. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_HITS 20000000L /* in one call; more is taken for an endless loop */

int deckgrader_hit(int probe) __asm__("deckgrader_hit");
void *deckgrader_enter(int probe, void *frame) __asm__("deckgrader_enter");
void deckgrader_leave(void **frame) __asm__("deckgrader_leave");

static char unlogged[ROW_SIZE], *first = unlogged, *row = unlogged, *outermost;
static unsigned *begun;
static long rows, hits;

__attribute__((constructor(101))) static void open_log(void) {
    const char *path = getenv("DECKGRADER_PROBES");
    int file = path ? open(path, O_RDWR) : -1;
    long size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    void *log = size > 0 ? mmap(0, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    if (file >= 0) close(file);
    if (log == MAP_FAILED) return;
    begun = (unsigned *)log;
    row = first = (char *)(begun + 1);
    rows = (size - sizeof *begun) / ROW_SIZE;
}

int deckgrader_hit(int probe) {
    row[sizeof(short) + probe] = 1;
    if (++hits > MOST_HITS) {
        hits = 0;
        abort();
    }
    return 1;
}

/* By the frame and not by a count, since a driver may jump out of a call that crashed. */
void *deckgrader_enter(int probe, void *frame) {
    if (!outermost || (char *)frame >= outermost) {
        unsigned short function = probe + 1;
        outermost = (char *)frame;
        hits = 0;
        if (begun && *begun + 1 < (unsigned long)rows) {
            row = first + ++*begun * (long)ROW_SIZE;
            memcpy(row, &function, sizeof function);
        } else {
            row = first;
        }
    }
    deckgrader_hit(probe);
    return frame;
}

void deckgrader_leave(void **frame) {
    if (*frame != outermost) return;
    outermost = 0;
    row = first;
}
