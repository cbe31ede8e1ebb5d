#include "guard.h"

#include <cxxabi.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <new>
#include <typeinfo>

#include "binding.h"
#include "deckgrader_output.h"
#include "deckgrader_runtime.h"

namespace deckgrader {
namespace {

// Time is CPU time, so a busy machine changes nothing. A function gets a whole second, a thousand
// times a slow solution's need, until it has hung once; then only a few times its slowest return.
const int kTickMicroseconds = 4000, kFullPatience = 250, kMostWastedTicks = 1000;
const int kFailuresBeforeReplacing = 12;
const double kNearlyAll = 0.9;
const size_t kMostTextPerCall = 16384, kMostTextPerGame = 24576, kTextKeptOfFlood = 512;
const char *const kFunctions[] = {"",           "shuffle_deck", "first_draw", "verify_cards",
                                  "show_table", "draw",         "go_or_die",  "show_result"};

sigjmp_buf escape;
volatile sig_atomic_t calling, ticks, patience = kFullPatience, caught_signal;
pid_t player;
volatile bool *unforked;
int typed;
// A call may pause for Enter this many times. After that it finds the end of the input.
const size_t kPauses = 256;
char input_buffer[2 * kPauses];  // stdin's own, so that a read shows without a system call
size_t output_budget;

void leave(Ending ending) {
    if (calling && getpid() == player) siglongjmp(escape, ending);
    _exit(1);
}

void on_crash(int number) {
    caught_signal = number;
    leave(kCrashed);
}

void on_tick(int) {
    if (output_was_missed()) _exit(1);  // the series is played again anyway
    if (++ticks <= patience) return;
    if (!setup.debugging) leave(kHung);
    signal(SIGPROF, SIG_IGN);  // or the next tick would cut the report short
    abort();                   // the sanitizer then says where
}

void on_exit_call() { leave(kExited); }

void handle(int number, void (*handler)(int)) {
    struct sigaction action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_NODEFER | SA_RESTART | (number == SIGPROF ? 0 : SA_ONSTACK);
    sigaction(number, &action, 0);
}

std::string thrown_type() {
    const char *mangled = abi::__cxa_current_exception_type()->name();
    const char *name = abi::__cxa_demangle(mangled, 0, 0, 0);
    return name ? name : mangled;
}

Ending call_catching(int step, int set, std::string &detail) {
    try {
        call_student(step, set);
        return kReturned;
    } catch (const std::bad_alloc &) {
        return kOutOfMemory;
    } catch (const std::exception &error) {
        detail = thrown_type() + ": " + error.what();
    } catch (...) {
        detail = thrown_type();
    }
    return kThrew;
}

Ending call(int step, int set, std::string &detail) {
    int ending = sigsetjmp(escape, 0);
    if (!ending) {
        calling = true;
        if (setup.debugging) call_student(step, set);
        else ending = call_catching(step, set, detail);
    }
    calling = false;
    if (!is_player()) _exit(0);
    if (ending == kCrashed) detail = strsignal(caught_signal);
    if (ending == kExited) atexit(on_exit_call);
    return Ending(ending);
}

uint16_t add_text(const char *text, size_t size) {
    size = std::min<size_t>(size, Ledger::kMostText - ledger->text_size);
    memcpy(ledger->text + ledger->text_size, text, size);
    ledger->text_size += size;
    return size;
}

void collect_output(Record &record) {
    const char *text;
    size_t size = take_output(&text, kMostTextPerCall);
    if (size > std::min(kMostTextPerCall, output_budget)) {
        record.notes |= kFlooded;
        size = std::min(size, kTextKeptOfFlood);
    } else {
        output_budget -= size;
    }
    record.text_size = add_text(text, size);
}

void open_input() {
    int ends[2];
    if (pipe(ends)) _exit(1);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    dup2(ends[0], STDIN_FILENO);
    typed = ends[1];
    setvbuf(stdin, input_buffer, _IOFBF, sizeof input_buffer);
}

// Linux can clear a page in every child, which spares asking for the process id after each call.
void mark_player() {
    player = getpid();
#ifdef __linux__
    const int kWipeOnFork = 18;  // which older headers lack
    void *page = mmap(0, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED && !madvise(page, 1, kWipeOnFork)) *(unforked = static_cast<bool *>(page)) = true;
#endif
}

void refill_input() {
    clearerr(stdin);
    while (getc(stdin) != EOF) continue;
    clearerr(stdin);
    std::cin.clear();
    memset(input_buffer, '\n', kPauses);
    if (write(typed, input_buffer, kPauses) < 0) _exit(1);
    input_buffer[0] = 0;
}

}

bool is_player() { return unforked ? *unforked : getpid() == player; }

void arm_guard() {
    mark_player();
    open_input();
    refill_input();
    if (deckgrader_in_debugger()) {
        setvbuf(stdout, 0, _IONBF, 0);
        return;
    }
    capture_output();
    handle(SIGPROF, on_tick);
    itimerval timer = {{0, kTickMicroseconds}, {0, kTickMicroseconds}};
    setitimer(ITIMER_PROF, &timer, 0);
    if (setup.debugging) return;

    if (!deckgrader_stderr_wanted()) dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    static char spare_stack[1 << 17];
    stack_t stack = {};
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, 0);
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) handle(crashes[i], on_crash);
    atexit(on_exit_call);
}

void begin_game() {
    output_budget = kMostTextPerGame;
    // A cin that is not in step with stdio empties the pipe unseen.
    int waiting = 0;
    if (!ioctl(STDIN_FILENO, FIONREAD, &waiting) && !waiting) refill_input();
}

void guarded_call(int step, int set, Record &record) {
    if (ledger->replaced >> step & 1) {
        record.ending = kSkipped;
        return;
    }
    ledger->step = step;
    ledger->set = set;
    int seedings = deckgrader_srand_calls();
    std::string detail;
    ticks = 0;
    int least = setup.debugging ? kFullPatience / 4 : 3;
    if (ledger->hung >> step & 1) patience = std::min(least + 4 * ledger->slowest_ticks[step], kFullPatience);
    deckgrader_before_call(kFunctions[step]);
    record.ending = call(step, set, detail);
    int spent = ticks;
    patience = kFullPatience;
    ticks = 0;

    collect_output(record);
    if (deckgrader_srand_calls() != seedings) record.notes |= kSeededRand;
    if (input_buffer[0] || !std::cin.good()) {
        record.notes |= kReadInput;
        refill_input();
    }
    if (record.ending == kReturned) {
        ledger->returns[step]++;
        ledger->slowest_ticks[step] = std::max(ledger->slowest_ticks[step], spent);
    } else {
        ledger->wasted_ticks += spent;
        count_fault(step, record, detail.c_str());
    }
}

void count_fault(int step, Record &record, const char *detail) {
    record.detail_size = add_text(detail, std::min<size_t>(strlen(detail), 300));
    ledger->faults++;
    if (record.ending == kHung) ledger->hung |= 1 << step;
    // What show_result prints before a fault can still be judged.
    bool useless = !ledger->returns[step] && !(step == kShowResult && record.text_size);
    bool hopeless = ++ledger->failures[step] >= kFailuresBeforeReplacing && useless;
    if (hopeless || ledger->wasted_ticks > kMostWastedTicks) {
        ledger->replaced |= 1 << step;
        ledger->wasted_ticks /= 2;
    }
}

// A death costs the rest of the game, so calls that returned are no reason to keep the function.
void count_death(int step, uint32_t games) {
    int deaths = ++ledger->deaths[step];
    if (deaths >= kFailuresBeforeReplacing && deaths >= kNearlyAll * games) ledger->replaced |= 1 << step;
}

}
