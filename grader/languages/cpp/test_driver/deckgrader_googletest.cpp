#include "deckgrader_framework.h"
#include "deckgrader_tests.h"

namespace deckgrader {

struct Listener : testing::EmptyTestEventListener {
    void OnTestPartResult(const testing::TestPartResult &result) override {
        if (result.skipped()) tell({"skip", result.message()});
        if (result.failed()) fail(result.file_name(), result.line_number(), result.message());
    }
};

}  // namespace deckgrader

int main(int count, char **arguments) {
    using namespace deckgrader;
#ifdef MOCK_METHOD
    testing::InitGoogleMock(&count, arguments);
#else
    testing::InitGoogleTest(&count, arguments);
#endif
    // An exception is left to end the program, so that a debugging build can tell the line that threw it.
    testing::GTEST_FLAG(catch_exceptions) = false;
    testing::UnitTest &all = *testing::UnitTest::GetInstance();
    delete all.listeners().Release(all.listeners().default_result_printer());
    all.listeners().Append(new Listener);

    std::vector<std::string> cases;
    for (int i = 0; i < all.total_test_suite_count(); i++)
        for (int k = 0; k < all.GetTestSuite(i)->total_test_count(); k++) {
            const testing::TestInfo &test = *all.GetTestSuite(i)->GetTestInfo(k);
            if (is_wanted(test.file(), test.line()))
                cases.push_back(std::string(test.test_suite_name()) + "." + test.name());
        }
    return run_next(cases, [&](int index) {
        testing::GTEST_FLAG(filter) = cases[index];
        return RUN_ALL_TESTS() == 0 && all.successful_test_count() == 1;
    });
}
