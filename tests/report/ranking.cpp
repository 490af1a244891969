#include "report/ranking.hpp"

#include "base/text.hpp"
#include "report/changes.hpp"
#include "report/contests.hpp"
#include "report/summary.hpp"
#include "support/errors.hpp"
#include "support/records.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::report;

namespace {

results::case_record with(results::case_record record, const std::string& axis,
                          std::int64_t value) {
  record.id.params.emplace_back(axis, value);
  return record;
}

/// At n=1, variant 1 wins with a block of 64; at n=2, variant 2 with one of 128; and so on.
results::run three_problems() {
  results::run all = gpu_run({});
  for (std::int64_t n = 1; n <= 3; ++n) {
    for (std::int64_t variant = 0; variant < 6; ++variant) {
      for (std::int64_t power = 0; power < 6; ++power) {
        const double behind =
            variant == 0 ? 3 : 1 + 0.1 * static_cast<double>((variant - n + 5) % 5);
        const double ns = 1000 * behind * (1 + 0.02 * static_cast<double>(std::abs(power - n)));
        const std::string name = variant == 0 ? "baseline" : "v" + std::to_string(variant);
        all.cases.push_back(with(timed(name, n, ns), "blocksize", 32 << power));
        all.cases.back().flops = 5e6;
      }
    }
  }
  return all;
}

std::string winner_of(const results::run& all, const std::vector<std::string>& tuned = {}) {
  const table ranks = ranking_table(all, tuned);
  REQUIRE(ranks.notes.size() == 1);
  return ranks.notes[0].text;
}

}  // namespace

TEST_CASE("a difference reads as people say it") {
  const auto said = [](double ratio, results::verdict outcome) {
    return speedup_cell({{ratio, ratio, ratio}, outcome}).text;
  };
  CHECK(said(0.955, results::verdict::slower) == "4.7 % slower");
  CHECK(said(1 / 2.1, results::verdict::slower) == "2.10× slower");
  CHECK(said(1.2, results::verdict::faster) == "20 % faster");
  CHECK(said(1.499, results::verdict::faster) == "1.50× faster");
  CHECK(said(0.98, results::verdict::cannot_tell) == "cannot tell");

  const results::run before = gpu_run({timed("a", 1, 1e6), timed("b", 1, 1e6)});
  const results::run after = gpu_run({timed("a", 1, 1.047e6), timed("b", 1, 4e5)});
  const std::string changes = to_markdown(results::compare(before, after, {}));
  check_mentions(changes, "| 4.7 % slower |");
  check_mentions(changes, "| 2.50× faster |");
}

TEST_CASE("a ranking of predictions says so, with limiters and without advice on the losers") {
  results::run all =
      gpu_run({timed("baseline", 1, 3000), timed("wide", 1, 1000), timed("twin", 1, 1015)});
  all.context.where = backend::target::model;
  for (results::case_record& each : all.cases) {
    each.predicted.emplace().limiter = "DRAM";
    each.predicted->advice = "move fewer bytes";
  }
  const std::string text = to_markdown(all, ranking_table(all, {}));
  check_mentions(text, "| variant | predicted | GB/s | gap | limiter | standing |");
  check_mentions(text, "| DRAM | best |");
  check_mentions(text, "| twin | 1.015 µs | 0.00788 |  | DRAM | cannot tell from the best |");
  check_mentions(text, "not verified:\n\n- copy n=1: wide, 3.00× faster than baseline");
  CHECK(text.find("fewer bytes") == std::string::npos);
  check_mentions(to_markdown(all, results_table(all)), "fewer bytes");
}

TEST_CASE("each problem has a winner, and a row for each variant's best") {
  const table ranks = ranking_table(three_problems(), {});
  CHECK(ranks.rows.size() == 18);
  CHECK(ranks.group_starts == std::vector<std::size_t>{0, 6, 12});
  REQUIRE(ranks.notes.size() == 3);
  CHECK(ranks.notes[1].text ==
        "copy n=2: v2 blocksize=128, 3.00× faster than baseline, 10 % faster than v3");
  check_mentions(ranks.to_markdown(), "| copy | n=3 | v3 | blocksize=256 | ok | 1.000 µs |");
  check_mentions(ranks.to_markdown(), "| 5000 |  | best |");
  check_mentions(ranks.to_markdown(), "- copy n=1: v1 blocksize=64, 3.00×");
}

TEST_CASE("emulated times give no margins and no rates") {
  results::run all = three_problems();
  all.context.where = backend::target::cpu;
  const std::string text = ranking_table(all, {}).to_text(false);
  for (const char* part : {"Winners", "faster", "×", "GFLOP/s"})
    CHECK(text.find(part) == std::string::npos);
}

TEST_CASE("a winner's line owns up to a tie, to few samples, and to failures") {
  results::run all =
      gpu_run({timed("baseline", 1, 3210), timed("a", 1, 1000), timed("b", 1, 1005)});
  all.cases[0].measured = {
      .timer = "cupti", .samples = 1, .stopped_by = results::measurement::dropped};
  CHECK(winner_of(all) == "copy n=1: a, about 3.2× faster than baseline, cannot tell from b");
  CHECK(winner_of(gpu_run({broken("a", 1)})) == "copy n=1: no winner, since no case has a time");
}

TEST_CASE("a paired speed-up settles what the intervals cannot") {
  results::run all = gpu_run({timed("baseline", 1, 1000), timed("a", 1, 1008)});
  CHECK(winner_of(all) == "copy n=1: baseline, cannot tell from a");
  all.cases[1].over_baseline = {{1 / 1.008, 1 / 1.009, 1 / 1.007}, results::verdict::slower};
  CHECK(winner_of(all) == "copy n=1: baseline, 0.8 % faster than a");
}

TEST_CASE("a time within its timer's blur wins only if it is clearly the shorter") {
  results::run all = gpu_run({timed("a", 1, 900), timed("b", 1, 50)});
  all.cases[1].measured = {.timer = "events", .stopped_by = "", .below_floor = true};
  CHECK(winner_of(all) == "copy n=1: a, cannot tell from b");
  all.cases[1].measured = {.timer = "cupti", .stopped_by = "", .below_floor = true};
  CHECK(winner_of(all) == "copy n=1: b, faster than a");
}

TEST_CASE("the values of an axis compete if it is tuned, or is a variant's constant") {
  results::run all =
      gpu_run({with(timed("a", 1, 200), "tile", 1), with(timed("a", 1, 100), "tile", 2)});
  const std::string line = "copy n=1: a tile=2, 2.00× faster than a tile=1";
  CHECK(ranking_table(all, {}).notes.size() == 2);
  CHECK(winner_of(all, {"tile"}) == line);
  all.context.experiments = {{.name = "copy", .axes = {"n"}}};
  CHECK(winner_of(all) == line);

  all.context.experiments.clear();
  all.cases.push_back(timed("baseline", 1, 400));
  CHECK(winner_of(all) == "copy n=1: a tile=2, 4.00× faster than baseline");
}

TEST_CASE("tables name the baseline that was chosen") {
  results::run all = gpu_run({timed("baseline", 1, 4000), with(timed("lib", 1, 1000), "tile", 1),
                              with(timed("lib", 1, 2000), "tile", 2), timed("mine", 1, 800)});
  all.context.experiments = {{.name = "copy", .axes = {"n"}, .baseline = "lib"}};
  CHECK(winner_of(all) == "copy n=1: mine, 25 % faster than lib");
  const std::string text = results_table(all).to_markdown();
  for (const char* part : {"| speed-up over lib |", "| 4.00× slower |", "| 25 % faster |"})
    check_mentions(text, part);

  all.cases.push_back(timed("baseline", 1, 1));
  all.cases.back().id.experiment = "other";
  check_mentions(results_table(all).to_markdown(), "| 4.00× slower than lib |");
}

TEST_CASE("axes too long for a terminal's column stand above their rows") {
  const std::string path(70, 'x');
  results::run all = gpu_run({timed("a", 1, 100), timed("b", 1, 200)});
  for (results::case_record& each : all.cases) each.id.params = {{"file", path}};
  for (const table& body : {results_table(all), ranking_table(all, {})}) {
    const std::vector<std::string> lines = base::split(body.to_text(false), '\n');
    CHECK(lines.at(2) == "file=" + path + ":");
    CHECK(lines.at(3).starts_with("copy        a  "));
    CHECK(lines.at(4).substr(12).starts_with("b  "));
    check_mentions(body.to_markdown(), "| file=" + path + " |");
  }
}
