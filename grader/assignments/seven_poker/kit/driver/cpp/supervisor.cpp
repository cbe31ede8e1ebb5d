// Reads a script of games, plays each series in a process of its own, and writes the trace.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <iostream>
#include <vector>

#include "binding.h"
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
std::string changed_constants;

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

void play_series(const std::vector<Script> &scripts, uint32_t next) {
    close(trace);
    arm_guard();
    create_game();
    for (bool more = true; more;) {
        int faults = ledger->faults;
        ledger->games_begun++;
        bool sound = play_game(scripts[next++]);
        if (ledger->faults != faults && ledger->faults <= kFaultsWorthAFreshStart) sound = false;
        more = sound && next < scripts.size() && !scripts[next].starts_series &&
               ledger->records + kMostRecordsPerGame < Ledger::kMostRecords;
    }
    ledger->finished = true;
    _exit(0);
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
    std::vector<Script> scripts(setup.games);
    if (!read_all(&scripts[0], scripts.size() * sizeof(Script))) return 1;
    void *shared = mmap(0, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) return 1;
    ledger = static_cast<Ledger *>(shared);
    ledger->replaced = setup.replaced;
    ledger->hung = setup.hung;

    std::cout.flush();  // whatever the student's globals printed
    fflush(stdout);
    trace = deckgrader_in_debugger() ? open("/dev/null", O_WRONLY) : dup(STDOUT_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    check_constants();
    write_block("\0DG-HEAD", 0, 0, changed_constants.data(), changed_constants.size());

    for (uint32_t next = 0; next < scripts.size(); next += ledger->games_begun ? ledger->games_begun : 1) {
        ledger->games_begun = ledger->records = ledger->text_size = ledger->finished = 0;
        ledger->step = kShuffleDeck;
        pid_t player = deckgrader_in_debugger() ? 0 : fork();
        if (player < 0) return 1;
        if (!player) play_series(scripts, next);
        int status = 0;
        waitpid(player, &status, 0);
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
    if (value != given) changed_constants += line;
}

}

int main() { _exit(deckgrader::supervise()); }
