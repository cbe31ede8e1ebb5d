#include "deckgrader_output.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "guard.h"

#if defined __GLIBC__ && defined __GLIBCXX__
#define DG_CAN_BE_QUICK
#include <ext/stdio_sync_filebuf.h>
#endif

namespace deckgrader {
namespace {

int ends[2];
bool quick;

#ifdef DG_CAN_BE_QUICK

typedef __gnu_cxx::stdio_sync_filebuf<char> Usual;
char buffer[1 << 15];

struct FlushPutOff : Usual {
    FlushPutOff() : Usual(stdout) {}
    int sync() { return is_player() ? 0 : Usual::sync(); }
};

void buffer_output() {
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    if (dynamic_cast<Usual *>(std::cout.rdbuf())) std::cout.rdbuf(new FlushPutOff);
}

size_t take_buffered(const char **text) {
    std::cout.clear();
    std::cout.flush();
    // It has been reopened, or given another buffer, or wide characters.
    if (stdout->_IO_buf_base != buffer || stdout->_mode > 0) fflush(stdout);
    size_t size = stdout->_IO_write_ptr - stdout->_IO_write_base;
    *text = stdout->_IO_write_ptr = stdout->_IO_write_base;
    return size;
}

#else

void buffer_output() {}
size_t take_buffered(const char **) { return 0; }

#endif

// The pipe never blocks: when it is full, the student's writes fail and the call goes on.
size_t drain(const char **text, size_t enough) {
    static char drained[1 << 17];
    size_t size = 0;
    for (bool again = true; again;) {
        std::cout.clear();
        flush_output();
        ssize_t got = read(ends[0], drained + size, sizeof drained - size);
        again = got > 0 && size_t(got) > enough;
        if (got > 0) size = std::min(size + got, enough + 1);
    }
    clearerr(stdout);
    *text = drained;
    return size;
}

}

void open_output(bool quickly) {
    if (pipe(ends)) _exit(1);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
#ifdef DG_CAN_BE_QUICK
    quick = quickly;
#endif
}

bool close_output() {
    bool missed = output_was_missed();
    quick = false;
    close(ends[0]);
    close(ends[1]);
    return missed;
}

void capture_output() {
    dup2(ends[1], STDOUT_FILENO);
    if (quick) buffer_output();
}

bool output_was_missed() {
    int waiting = 0;
    return quick && !ioctl(ends[0], FIONREAD, &waiting) && waiting;
}

size_t take_output(const char **text, size_t enough) { return quick ? take_buffered(text) : drain(text, enough); }

void print_seat(int seat, const char *label, const char *cards) {
    std::cout << "Player " << char('0' + seat) << ' ' << label << ": " << cards << std::endl;
}

void flush_output() {
    std::cout.flush();
    fflush(stdout);
}

#ifdef DG_CAN_BE_QUICK

// Code that points the descriptor elsewhere for a while relies on its flushes.
extern "C" int __dup2(int from, int to);
int watched_dup2(int from, int to) __asm__("dup2") __attribute__((weak));
int watched_dup2(int from, int to) {
    if (quick && to == STDOUT_FILENO && from != ends[1] && write(ends[1], "", 1) < 0) return -1;
    return __dup2(from, to);
}

#endif

}
