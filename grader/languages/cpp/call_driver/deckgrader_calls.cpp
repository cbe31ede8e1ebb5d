// Runs each case in a process of its own, so that a crash or a static reaches no other.
#include "deckgrader_calls.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>

#include "deckgrader_runtime.h"

namespace deckgrader {
namespace {

const int FINISHED = 113;
const size_t MOST_VALUES = 60;

int trace;
long patience;  // in milliseconds; 0 sets no timer

void say(const std::string &text) {
    std::string line = "\036deckgrader " + text + "\n";
    if (write(trace, line.data(), line.size()) < 0) _exit(1);
}

std::string json(int value) {
    char text[16];
    snprintf(text, sizeof text, "%d", value);
    return text;
}

template <class Value>
std::string json(const std::vector<Value> &values) {
    std::string text = "[";
    for (size_t i = 0; i < values.size() && i < MOST_VALUES; i++) text += (i ? "," : "") + json(values[i]);
    return text + "]";
}

void stop_here() { abort(); }
void stop_on_signal(int) { abort(); }

void play(const std::string &line) {
    std::istringstream commands(line);
    for (std::string text; getline(commands, text, ';');) {
        std::istringstream words(text);
        std::string command;
        words >> command;
        Numbers numbers;
        for (int number; words >> number;) numbers.push_back(number);
        perform(command, numbers);
    }
}

// False after a hang: the grader decides what is still worth the time.
bool supervise(const std::string &line, bool debugging) {
    say(".");
    if (deckgrader_in_debugger()) {
        play(line);
        return true;
    }
    pid_t child = fork();
    if (child < 0) return false;
    if (child == 0) {
        if (debugging) {
            // The sanitizer shows where an abort happened.
            atexit(stop_here);
            signal(SIGPROF, stop_on_signal);
        }
        play(line);
        _exit(FINISHED);
    }
    int status = 0;
    waitpid(child, &status, 0);
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
    if (hung) say("![\"hang\",\"\"]");
    else if (WIFSIGNALED(status)) say("![\"signal\",\"" + json(WTERMSIG(status)) + "\"]");
    else if (WEXITSTATUS(status) != FINISHED) say("![\"exit\",\"\"]");
    return !hung;
}

}  // namespace

void calling(const std::string &function, const Numbers &arguments) {
    std::string text = ">" + function;
    for (size_t i = 0; i < arguments.size(); i++) text += " " + json(arguments[i]);
    say(text);
    deckgrader_before_call(function.c_str());
    itimerval timer = itimerval();
    timer.it_value.tv_sec = patience / 1000;
    timer.it_value.tv_usec = patience % 1000 * 1000;
    setitimer(ITIMER_PROF, &timer, 0);
}

void returned(int value) { say("=" + json(value)); }
void returned(const Numbers &value) { say("=" + json(value)); }
void returned(const Lists &value) { say("=" + json(value)); }

Lists counted(const Numbers &numbers) {
    Lists lists;
    for (Numbers::const_iterator at = numbers.begin(); at != numbers.end(); at += *at + 1)
        lists.push_back(Numbers(at + 1, at + 1 + *at));
    return lists;
}

}  // namespace deckgrader

int main(int count, char **arguments) {
    bool debugging = count > 2;
    int nowhere = deckgrader::trace = open("/dev/null", O_WRONLY);
    if (deckgrader_in_debugger()) {
        setvbuf(stdout, 0, _IONBF, 0);
    } else {
        deckgrader::patience = atol(arguments[1]);
        deckgrader::trace = dup(1);
        dup2(nowhere, 1);
    }
    if (!debugging && !deckgrader_stderr_wanted()) dup2(nowhere, 2);

    std::string input;
    char block[65536];
    for (ssize_t size; (size = read(0, block, sizeof block)) > 0;) input.append(block, size);
    std::istringstream lines(input);
    for (std::string line; getline(lines, line) && deckgrader::supervise(line, debugging);) continue;
    _exit(0);
}
