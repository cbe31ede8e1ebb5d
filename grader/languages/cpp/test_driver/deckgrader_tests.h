// What the runners share. Each runs one case and ends. See languages/frameworks.py.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <vector>

#include "deckgrader_runtime.h"

namespace deckgrader {

static char key[100], file[1000];
static int events, left_out, first_line, last_line;

// Before any constructor of the student's can read the input.
__attribute__((constructor(102))) static void read_request() {
    static char input[2000];
    size_t size = 0;
    for (ssize_t more; (more = read(0, input + size, sizeof input - 1 - size)) > 0;) size += more;
    sscanf(input, "%99s %d %d %d %999[^\n]", key, &left_out, &first_line, &last_line, file);
    while (read(0, input, sizeof input) > 0) {}
    events = dup(1);
}

static void tell(const std::vector<std::string> &fields) {
    std::cout.flush();
    fflush(stdout);
    if (deckgrader_in_debugger()) {
        if (fields[0] == "fail") std::cout << fields[3] << std::endl;
        return;
    }
    std::string text = key;
    for (const std::string &field : fields) text += field.substr(0, 20000) + '\x1f';
    text.pop_back();
    text += key;
    if (write(events, text.data(), text.size()) < 0) _exit(1);
}

static void fail(const char *where, long line, const std::string &text) {
    tell({"fail", where ? where : "", std::to_string(line), text, ""});
}

static bool is_wanted(const std::string &where, long line) {
    return (where == file || where == std::string("./") + file) && first_line <= line && line <= last_line;
}

// `run` is given the index of the case, and says whether the framework passed it.
template <typename Run>
static int run_next(const std::vector<std::string> &cases, Run run) {
    if (left_out < (int)cases.size()) {
        tell({"case", cases[left_out], "0"});
        const char *stop = getenv("DECKGRADER_STOP");  // which can only mean this case
        if (stop && strchr(stop, ' ')) deckgrader_before_call(strchr(stop, ' ') + 1);
        if (!run(left_out)) fail("", 0, "");
        tell({"end"});
    }
    if (left_out + 1 >= (int)cases.size()) tell({"done"});
    return 0;
}

}  // namespace deckgrader

// A test that seeds `rand` expects the C library's sequence, and not the run time's.
extern "C" int deckgrader_real_rand() __asm__("rand");
extern "C" void deckgrader_real_srand(unsigned) __asm__("srand");
int deckgrader_real_rand() {
    static int (*const real)() = (int (*)())dlsym(RTLD_NEXT, "rand");
    return real();
}
void deckgrader_real_srand(unsigned seed) { ((void (*)(unsigned))dlsym(RTLD_NEXT, "srand"))(seed); }
