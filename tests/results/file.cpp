#include "results/file.hpp"

#include <filesystem>

#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "results/writer.hpp"
#include "support/errors.hpp"
#include "support/records.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::results;

namespace {

constexpr const char* minimal = R"({"format": "cuvette-results", "version": 1,
 "context": {"backend": "gpu", "device": {"name": "G"}},
 "cases": [{"experiment": "e", "variant": "v", "params": {"n": 1048576}, "status": "ok",
            "message": "", "time_ns": {"median": 3400, "low": 3380, "high": 3430}}]})";

run read_text(const std::string& text) {
  const base::scratch_folder folder;
  base::write_file(folder.file("r.json"), text);
  return read_results(folder.file("r.json"));
}

std::string refusal(const std::string& text) {
  return thrown<cuvette::usage_error>([&] { read_text(text); });
}

std::string utf16(std::string_view ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii)
    bytes += big_endian ? fmt::format("{}{}", '\0', c) : fmt::format("{}{}", c, '\0');
  return bytes;
}

}  // namespace

TEST_CASE("a file with only the fixed fields opens, however it was saved") {
  for (const std::string& text :
       {std::string(minimal), fmt::format("\xEF\xBB\xBF{}", minimal),
        base::replace_all(minimal, "\n", "\r\n"), utf16(minimal, false), utf16(minimal, true),
        base::replace_all(minimal, "1048576", "1.048576e6"),
        base::replace_all(minimal, R"("message")", R"("later": {"a": [1]}, "message")")}) {
    const run all = read_text(text);
    REQUIRE(all.cases.size() == 1);
    CHECK(all.cases[0].id == read_text(minimal).cases[0].id);
    CHECK(all.cases[0].time_ns.value_or(interval{}).high == 3430);
  }
}

TEST_CASE("a bad file is refused with its cause") {
  check_mentions(refusal(""), "is empty");
  check_mentions(refusal(std::string(minimal, 150)), "truncated");
  check_mentions(refusal(std::string(100'000, '[')), "nested too deeply");
  check_mentions(refusal("{\"a\": 1}"), "not a cuvette-results file");
  check_mentions(refusal(base::replace_all(minimal, "\": 1,", "\": 2,")), "newer");
  check_mentions(refusal(base::replace_all(minimal, "3400", "\"fast\"")), "expected a number");
  check_mentions(refusal(base::replace_all(minimal, "3380", "3500")), "low <= median");
  check_mentions(refusal(base::replace_all(minimal, "\"ok\"", "\"fine\"")), "expected a status");

  const base::scratch_folder folder;
  base::write_file(folder.file("huge.json"), "{");
  std::filesystem::resize_file(folder.file("huge.json"), std::uintmax_t{3} << 30);
  check_mentions(thrown<cuvette::usage_error>([&] { read_results(folder.file("huge.json")); }),
                 "too large");
}

TEST_CASE("a file in another encoding than Unicode's is refused with the place") {
  check_mentions(refusal(base::replace_all(minimal, "\"G\"",
                                           "\"gr\xF6\xDF"
                                           "e\"")),
                 "neither UTF-8 nor UTF-16");
}

TEST_CASE("the first release's word for an infeasible case is understood") {
  const std::string skipped = base::replace_all(minimal, "\"ok\"", "\"skipped\"");
  CHECK_FALSE(read_text(skipped).cases[0].skipped_because.has_value());
  const std::string ruled_out = base::replace_all(skipped, "\"\"", "\"ruled out by feasible()\"");
  CHECK(read_text(ruled_out).cases[0].skipped_because == skip_cause::infeasible);
}

TEST_CASE("a failed case keeps no time, whatever the file says") {
  CHECK_FALSE(
      read_text(base::replace_all(minimal, "\"ok\"", "\"wrong\"")).cases[0].time_ns.has_value());
}

TEST_CASE("a file is valid after each case, and the one before it is kept until the end") {
  const base::scratch_folder folder;
  const std::string path = folder.file("r.json");
  base::write_file(path, minimal);
  results_writer writer(path);
  CHECK(base::read_file(path) == minimal);
  run all = gpu_run({});
  for (int n = 1; n <= 3; ++n) {
    all.cases.push_back(timed("a \"b\"\n", n, 100));
    writer.update(all);
    CHECK(read_results(path).cases.size() == all.cases.size());
    CHECK_FALSE(read_results(path).complete);
    CHECK(base::read_file(writer.backup_path()) == minimal);
  }
  const std::string unfinished = base::read_file(path);
  writer.finish(all);
  CHECK(to_json(read_results(path)) == to_json(all));
  CHECK_FALSE(std::filesystem::exists(writer.backup_path()));

  base::write_file(path, unfinished.substr(0, unfinished.size() - 60));  // as a power cut leaves it
  CHECK(recover_results(path).cases.size() == 2);
}
