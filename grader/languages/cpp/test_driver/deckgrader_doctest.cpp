#define DOCTEST_CONFIG_IMPLEMENT
#define DOCTEST_CONFIG_NO_POSIX_SIGNALS
#include "deckgrader_framework.h"
#include "deckgrader_tests.h"

#include <sstream>

namespace deckgrader {

static std::ostringstream said;
static int started;

// doctest's own words for each failure, one failure at a time.
struct Reporter : doctest::ConsoleReporter {
    explicit Reporter(const doctest::ContextOptions &options) : ConsoleReporter(options, said) {}

    void test_case_start(const doctest::TestCaseData &test) override {
        started++;
        ConsoleReporter::test_case_start(test);
    }
    void test_case_exception(const doctest::TestCaseException &thrown) override {
        fail("", 0, std::string("test case THREW exception: ") + thrown.error_string.c_str());
    }
    void log_assert(const doctest::AssertData &check) override {
        if (!check.m_failed || check.m_at & doctest::assertType::is_warn) return;
        start();
        ConsoleReporter::log_assert(check);
        finish(check.m_file, check.m_line);
    }
    void log_message(const doctest::MessageData &message) override {
        if (message.m_severity & doctest::assertType::is_warn) return;
        start();
        ConsoleReporter::log_message(message);
        finish(message.m_file, message.m_line);
    }

    void start() {
        said.str("");
        hasLoggedCurrentTestStart = true;
    }
    void finish(const char *where, int line) {
        std::string text = said.str();
        size_t label = text.find("ERROR: ");
        fail(where, line, label == text.npos ? text : text.substr(label + strlen("ERROR: ")));
    }
};

}  // namespace deckgrader

int main() {
    using namespace deckgrader;
    doctest::registerReporter<Reporter>("deckgrader", 1, true);
    std::set<doctest::detail::TestCase> &all = doctest::detail::getRegisteredTests();
    std::vector<const doctest::detail::TestCase *> wanted;
    std::vector<std::string> cases;
    for (const doctest::detail::TestCase &test : all)
        if (is_wanted(test.m_file.c_str(), test.m_line)) {
            wanted.push_back(&test);
            cases.push_back(test.m_name + std::strspn(test.m_name, " "));
        }
    return run_next(cases, [&](int index) {
        for (auto test = all.begin(); test != all.end();) test = &*test == wanted[index] ? std::next(test) : all.erase(test);
        const char *arguments[] = {"tests", "--reporters=deckgrader", "--no-colors", "--no-breaks"};
        return doctest::Context(4, arguments).run() == 0 && started == 1;
    });
}
