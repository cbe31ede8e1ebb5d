/* Finds the heap blocks that nothing points to any more. It is linked into the debugging build, and works
 * if DECKGRADER_LEAKS is set. LeakSanitizer would do this by ptrace, which the sandbox refuses. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <unistd.h>

/* Shows that the sanitizers start on this machine, without running any of the program. */
__attribute__((constructor(101))) static void answer_probe(void) {
    if (getenv("DECKGRADER_PROBE")) _exit(0);
}

#ifdef __linux__
#include <link.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unwind.h>

int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));
int __sanitizer_get_ownership(const volatile void *);
size_t __sanitizer_get_allocated_size(const volatile void *);
size_t __asan_get_alloc_stack(void *, void **, size_t, int *);
void __sanitizer_symbolize_pc(void *, const char *, char *, size_t);
extern char __executable_start, __etext, *__libc_stack_end;

enum { MOST_BLOCKS = 1 << 21, MOST_FRAMES = 24, MOST_STACKS = 16 };
enum State { UNSEEN, REACHED, HELD_BY_A_LEAK };

/* These lie outside what is scanned. Until `settle`, `blocks` also holds some that were freed. */
static uintptr_t *blocks, *waiting;
static char *states;
static size_t count, waiting_count;
static char busy, checking, overflowed;

static void sort(void) { /* not qsort, which allocates */
    size_t gap = 1;
    while (gap < count / 3) gap = 3 * gap + 1;
    for (; gap; gap /= 3)
        for (size_t i = gap, j; i < count; i++) {
            uintptr_t block = blocks[i];
            for (j = i; j >= gap && blocks[j - gap] > block; j -= gap) blocks[j] = blocks[j - gap];
            blocks[j] = block;
        }
}

static void keep_live(void) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if ((!kept || blocks[kept - 1] != blocks[i]) && __sanitizer_get_ownership((void *)blocks[i]))
            blocks[kept++] = blocks[i];
    count = kept;
}

static void settle(void) { keep_live(), sort(), keep_live(); }

static void on_malloc(const volatile void *block, size_t size) {
    if (checking || overflowed) return;
    while (__atomic_test_and_set(&busy, __ATOMIC_ACQUIRE)) {}
    if (count == MOST_BLOCKS) settle(), overflowed = count > MOST_BLOCKS / 2;
    if (!overflowed) blocks[count++] = (uintptr_t)block;
    __atomic_clear(&busy, __ATOMIC_RELEASE);
}

static void on_free(const volatile void *block) {}

static void *reserve(size_t bytes) {
    return mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

__attribute__((constructor(101))) static void start(void) {
    if (!getenv("DECKGRADER_LEAKS")) return;
    blocks = reserve(MOST_BLOCKS * sizeof *blocks);
    waiting = reserve(MOST_BLOCKS * sizeof *waiting);
    states = reserve(MOST_BLOCKS);
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

static size_t size_of(uintptr_t block) { return __sanitizer_get_allocated_size((void *)block); }

/* Any word that could point into a block, or just past it, is taken to. */
static void scan(uintptr_t from, uintptr_t to, enum State state) {
    for (from = (from + 7) & ~(uintptr_t)7; count && from + sizeof from <= to; from += sizeof from) {
        uintptr_t word = *(uintptr_t *)from;
        size_t low = 0, high = count;
        if (word < blocks[0]) continue;
        while (high - low > 1) *(blocks[(low + high) / 2] <= word ? &low : &high) = (low + high) / 2;
        if (states[low] == UNSEEN && word - blocks[low] <= size_of(blocks[low])) {
            states[low] = state;
            if (state == REACHED) waiting[waiting_count++] = blocks[low];
        }
    }
}

static int scan_module(struct dl_phdr_info *module, size_t size, void *unused) {
    if (strstr(module->dlpi_name, "san.so")) return 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum; part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr, own = (uintptr_t)module->dlpi_tls_data;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W) scan(start, start + part->p_memsz, REACHED);
        if (part->p_type == PT_TLS && own) scan(own, own + part->p_memsz, REACHED);
    }
    return 0;
}

/* Each different stack that allocated a leak, in the sanitizer's own form. */
static void report(size_t leaks, size_t bytes) {
    uintptr_t told[MOST_STACKS];
    size_t told_count = 0;
    dprintf(2, "\nERROR: LeakSanitizer: %zu blocks, %zu bytes\n", leaks, bytes);
    /* First those that no other leak points to: freeing them may free the rest. */
    for (int state = UNSEEN; state <= HELD_BY_A_LEAK; state += HELD_BY_A_LEAK)
        for (size_t i = 0; i < count && told_count < MOST_STACKS; i++) {
            void *frames[MOST_FRAMES];
            char line[1024];
            int thread;
            size_t depth = states[i] == state ? __asan_get_alloc_stack((void *)blocks[i], frames, MOST_FRAMES, &thread) : 0;
            uintptr_t hash = 0;
            for (size_t k = 0; k < depth && k < 4; k++) hash = 31 * hash + (uintptr_t)frames[k];
            for (size_t k = 0; k < told_count; k++) depth *= told[k] != hash;
            if (depth) told[told_count++] = hash;
            for (size_t k = 0; k < depth; k++) {
                __sanitizer_symbolize_pc((char *)frames[k] + 1, "%f %s:%l", line, sizeof line);
                dprintf(2, "    #%zu %p in %s\n", k, frames[k], line);
            }
        }
}

/* The stack counts from `live_stack` up. */
static void check(uintptr_t live_stack) {
    size_t leaks = 0, bytes = 0;
    if (!blocks || overflowed || getpid() != syscall(SYS_gettid)) return;
    checking = 1;
    settle();
    memset(states, UNSEEN, count);
    dl_iterate_phdr(scan_module, 0);
    scan(live_stack, (uintptr_t)__libc_stack_end, REACHED);
    while (waiting_count) {
        uintptr_t block = waiting[--waiting_count];
        scan(block, block + size_of(block), REACHED);
    }
    for (size_t i = 0; i < count; i++)
        if (states[i] != REACHED) {
            leaks++, bytes += size_of(blocks[i]);
            scan(blocks[i], blocks[i] + size_of(blocks[i]), HELD_BY_A_LEAK);
        }
    if (leaks) report(leaks, bytes);
    checking = 0;
}

void deckgrader_check_leaks(void) {
    jmp_buf registers = {0};
    setjmp(registers);
    check((uintptr_t)&registers);
}

struct Walk { int left_the_program; uintptr_t live_stack; };

/* Stops at the program's frame that called `exit`. What lies below it is stale, and would hide leaks. */
static _Unwind_Reason_Code find_caller(struct _Unwind_Context *frame, void *state) {
    struct Walk *walk = state;
    char *code = (char *)_Unwind_GetIP(frame);
    int in_the_program = &__executable_start <= code && code < &__etext;
    walk->live_stack = _Unwind_GetCFA(frame);
    walk->left_the_program |= !in_the_program;
    return in_the_program && walk->left_the_program ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* After every destructor and `atexit` function of the program. */
__attribute__((destructor(101))) static void finish(void) {
    struct Walk walk = {0, 0};
    if (!blocks) return;
    _Unwind_Backtrace(find_caller, &walk);
    check(walk.live_stack);
}
#endif
