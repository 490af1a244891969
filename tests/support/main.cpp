// doctest's main, reporting in TAP so that Meson counts each case. A case that cannot run says
// MESSAGE("skipped: why").

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <iostream>
#include <string>

namespace {

class tap_listener : public doctest::IReporter {
 public:
  explicit tap_listener(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    skip_.clear();
  }

  void log_message(const doctest::MessageData& message) override {
    const std::string text = message.m_string.c_str();
    if (text.starts_with("skipped")) skip_ = " # SKIP " + text;
  }

  void test_case_end(const doctest::CurrentTestCaseStats& result) override {
    const bool passed = result.failure_flags == 0;
    std::cout << (passed ? "ok " : "not ok ") << ++count_ << ' ' << name_ << (passed ? skip_ : "")
              << '\n'
              << std::flush;
  }

  void test_run_end(const doctest::TestRunStats& /*result*/) override {
    std::cout << "1.." << count_ << '\n';
  }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*cause*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}

 private:
  std::string name_;
  std::string skip_;
  int count_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  doctest::registerReporter<tap_listener>("tap", 0, false);
  doctest::Context context(argc, argv);
  context.setCout(&std::cerr);
  return context.run();
}
