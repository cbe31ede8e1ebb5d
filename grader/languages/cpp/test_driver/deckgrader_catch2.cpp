// For Catch2 2 and 3.
#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_NO_POSIX_SIGNALS
#include "deckgrader_framework.h"
#include "deckgrader_tests.h"

#include <sstream>

namespace deckgrader {

static int passed;

static void note(const Catch::AssertionStats &stats) {
    const Catch::AssertionResult &result = stats.assertionResult;
    if (result.isOk()) return;
    std::ostringstream text;
    if (result.hasExpression()) text << result.getExpressionInMacro() << "\n";
    if (result.hasExpandedExpression()) text << "with expansion: " << result.getExpandedExpression() << "\n";
    if (result.getResultType() == Catch::ResultWas::ThrewException) text << "unexpected exception\n";
    if (result.getResultType() == Catch::ResultWas::DidntThrowException) text << "nothing was thrown\n";
    for (const auto &info : stats.infoMessages) text << "with message: " << info.message << "\n";
    fail(result.getSourceInfo().file, result.getSourceInfo().line, text.str());
}

#if CATCH_VERSION_MAJOR >= 3
struct Listener : Catch::EventListenerBase {
    using EventListenerBase::EventListenerBase;
    void assertionEnded(const Catch::AssertionStats &stats) override { note(stats); }
#else
struct Listener : Catch::TestEventListenerBase {
    using TestEventListenerBase::TestEventListenerBase;
    bool assertionEnded(const Catch::AssertionStats &stats) override { return note(stats), true; }
#endif
    void testRunEnded(const Catch::TestRunStats &stats) override { passed = stats.totals.testCases.passed; }
};
CATCH_REGISTER_LISTENER(Listener)

}  // namespace deckgrader

int main() {
    using namespace deckgrader;
    Catch::Session session;
    std::vector<std::string> cases;
    for (const auto &each : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
        const Catch::TestCaseInfo &test = each.getTestCaseInfo();
        if (is_wanted(test.lineInfo.file, test.lineInfo.line)) cases.push_back(test.name);
    }
    return run_next(cases, [&](int index) {
        std::string name;
        for (char each : cases[index]) name += std::string(std::strchr("\\,[]\"~", each) ? "\\" : "") + each;
        if (name[0] == '-') name = "\\" + name;
        const char *arguments[] = {"tests", "--out", "/dev/null", "--rng-seed", "1", name.c_str()};
        return session.run(6, arguments) == 0 && passed > 0;
    });
}
