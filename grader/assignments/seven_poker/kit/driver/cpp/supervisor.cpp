// Reads a script of games, plays each series in a process of its own, and writes the trace.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "deckgrader_objects.h"
#include "deckgrader_output.h"
#include "deckgrader_runtime.h"
#include "game.h"
#include "guard.h"

namespace deckgrader {

Setup setup;
Ledger *ledger;

namespace {

// A fault may have spoilt the heap, so the next game gets a fresh process. Where faults are
// everywhere the series goes on instead, or no second game would ever be seen.
const int kFaultsWorthAFreshStart = 60;
const uint32_t kMostRecordsPerGame = 64;
const int kStartUpSeconds = 10;

int trace;
char changed_constants[2048];

bool read_all(void *into, size_t size) {
    char *next = static_cast<char *>(into);
    for (ssize_t got; size; size -= got, next += got)
        if ((got = read(STDIN_FILENO, next, size)) <= 0) return false;
    return true;
}

void write_all(const void *from, size_t size) {
    const char *next = static_cast<const char *>(from);
    for (ssize_t put; size; size -= put, next += put)
        if ((put = write(trace, next, size)) <= 0) _exit(1);
}

void write_block(const char *magic, uint32_t first_game, uint32_t records, const char *text, uint32_t size) {
    BlockHead head = {{}, first_game, records, size};
    memcpy(head.magic, magic, sizeof head.magic);
    write_all(&head, sizeof head);
    write_all(ledger->record, records * sizeof(Record));
    write_all(text, size);
}

void play_series(const Script *scripts, uint32_t next) {
    close(trace);
    arm_guard();
    create_game();
    for (bool more = true; more;) {
        int faults = ledger->faults;
        ledger->games_begun++;
        bool sound = play_game(scripts[next++]);
        if (ledger->faults != faults && ledger->faults <= kFaultsWorthAFreshStart) sound = false;
        more = sound && next < setup.games && !scripts[next].starts_series &&
               ledger->records + kMostRecordsPerGame < Ledger::kMostRecords;
    }
    ledger->finished = true;
    _exit(0);
}

// Returns false, as if nothing had been played, if the quick way missed some output.
bool play_apart(const Script *scripts, uint32_t next, bool quickly, int *status) {
    const History before = *ledger;
    ledger->games_begun = ledger->records = ledger->text_size = ledger->finished = 0;
    ledger->step = kShuffleDeck;
    open_output(quickly);
    pid_t player = deckgrader_in_debugger() ? 0 : fork();
    if (player < 0) _exit(1);
    if (!player) play_series(scripts, next);
    waitpid(player, status, 0);
    if (!close_output()) return true;
    static_cast<History &>(*ledger) = before;
    return false;
}

// The process died where the guard could not catch it: blame the student's latest call.
void record_death(int status, uint32_t games) {
    if (!ledger->records || ledger->records >= Ledger::kMostRecords || ledger->step > kShowResult) return;
    Record &record = ledger->record[ledger->records];
    record = ledger->record[ledger->records - 1];
    record.step = ledger->step;
    record.set = ledger->set;
    record.ending = kCrashed;
    record.notes = record.called = record.off_seat = record.text_size = 0;
    ledger->text_size = 0;
    for (uint32_t i = 0; i < ledger->records; i++)
        ledger->text_size += ledger->record[i].text_size + ledger->record[i].detail_size;
    ledger->records++;
    count_fault(record.step, record, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    count_death(record.step, games);
}

void limit_cpu_time(int seconds) {
    itimerval timer = {{0, 0}, {seconds, 0}};
    setitimer(ITIMER_PROF, &timer, 0);
}

// The student's globals are built before main, and that may never end.
__attribute__((constructor(101))) void limit_start_up() { limit_cpu_time(kStartUpSeconds); }

int supervise() {
    limit_cpu_time(0);
    if (!read_all(&setup, sizeof setup)) return 1;
    Script *scripts = static_cast<Script *>(calloc(setup.games, sizeof(Script)));
    if (!scripts || !read_all(scripts, setup.games * sizeof(Script))) return 1;
    void *shared = mmap(0, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return 1;
    ledger = static_cast<Ledger *>(shared);
    ledger->replaced = setup.replaced;
    ledger->hung = setup.hung;

    flush_output();  // whatever the student's globals printed
    trace = deckgrader_in_debugger() ? open("/dev/null", O_WRONLY) : dup(STDOUT_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    check_constants();
    write_block("\0DG-HEAD", 0, 0, changed_constants, strlen(changed_constants));

    bool quickly = !setup.debugging && !deckgrader_stderr_wanted();
    for (uint32_t next = 0; next < setup.games; next += ledger->games_begun ? ledger->games_begun : 1) {
        int status = 0;
        while (!play_apart(scripts, next, quickly, &status)) quickly = false;
        if (ledger->records > Ledger::kMostRecords || ledger->text_size > Ledger::kMostText) continue;
        if (!ledger->finished) record_death(status, next + ledger->games_begun);
        write_block("\0DG-PLAY", next, ledger->records, ledger->text, ledger->text_size);
    }
    return 0;
}

}

void check_constant(const char *name, int value, int given) {
    char line[120];
    snprintf(line, sizeof line, "%s %d %d\n", name, value, given);
    if (value != given) strcat(changed_constants, line);
}

}

int main() { _exit(deckgrader::supervise()); }
