#include "results/compare.hpp"

#include <cuvette/error.hpp>

#include <random>

#include "results/merge.hpp"
#include "support/errors.hpp"
#include "support/records.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::results;
using cuvette::usage_error;

TEST_CASE("cases are matched in any order, and judged by intervals and threshold") {
  const run before =
      gpu_run({timed("a", 1, 100), timed("b", 1, 100), timed("c", 1, 100), timed("gone", 1, 5)});
  const run after =
      gpu_run({timed("new", 1, 5), timed("c", 1, 90), timed("b", 1, 101.5), timed("a", 1, 104)});
  const run_comparison found = compare(before, after, {});
  CHECK(found.count(change::slower) == 1);
  CHECK(found.count(change::same) == 1);
  CHECK(found.count(change::faster) == 1);
  CHECK(found.removed.at(0)->id.variant == "gone");
  CHECK(found.added.at(0)->id.variant == "new");
  CHECK(found.regressed());
  CHECK_FALSE(compare(before, after, {.threshold = 0.05}).regressed());

  run unsure = gpu_run({timed("a", 1, 110)});
  unsure.cases[0].time_ns = {110, 99, 120};
  CHECK_FALSE(compare(before, unsure, {}).regressed());
}

TEST_CASE("noise is rarely a regression however many the cases, and 5 % nearly always is") {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): so that it repeats
  std::mt19937_64 engine(5);
  std::normal_distribution<double> noise(10'000, 60);
  const auto sweep = [&](double factor_of_first) {
    run all = gpu_run({});
    for (int n = 1; n <= 200; ++n) {
      const double ns = noise(engine) * (n == 1 ? factor_of_first : 1);
      all.cases.push_back(timed("a", n, ns));
      all.cases.back().time_ns = {ns, ns - 1.96 * 60, ns + 1.96 * 60};
    }
    return all;
  };
  int false_alarms = 0;
  int found = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const run before = sweep(1);
    false_alarms += compare(before, sweep(1), {.threshold = 0}).regressed() ? 1 : 0;
    found += compare(before, sweep(1.05), {}).common.front().kind == change::slower ? 1 : 0;
  }
  CHECK(false_alarms <= 4);
  CHECK(found >= 93);
}

TEST_CASE("a case that tuning dropped, or that has one sample, gets no verdict") {
  const run before = gpu_run({timed("a", 1, 1000)});
  run after = gpu_run({timed("a", 1, 9000)});
  for (const auto& [samples, reason] : {std::pair{15, measurement::dropped}, {1, "repetitions"}}) {
    after.cases[0].measured = {.timer = "cupti", .samples = samples, .stopped_by = reason};
    const run_comparison found = compare(before, after, {});
    CHECK(found.count(change::rough) == 1);
    CHECK_FALSE(found.regressed());
    check_mentions(found.warnings.at(0), "too few samples");
  }
}

TEST_CASE("another way of timing is named, and what it could explain is no regression") {
  const auto by = [](const char* timing, const char* timer, double ns) {
    run all = gpu_run({timed("a", 1, ns)});
    all.context.timing = timing;
    all.cases[0].measured = {.timer = timer, .samples = 20, .stopped_by = "precision"};
    return all;
  };
  const run before = by("bursts", "cupti", 2000);
  CHECK(compare(before, before, {}).warnings.empty());
  CHECK(compare(before, by("bursts", "cupti", 2200), {}).regressed());
  CHECK(compare(before, by("bursts", "events", 4000), {}).regressed());
  for (const run& after :
       {by("bursts", "events", 2800), by("", "cupti", 2200), by("sustained", "cupti", 2000)}) {
    const run_comparison found = compare(before, after, {});
    CHECK_FALSE(found.regressed());
    check_mentions(found.warnings.at(0), "timed in different ways");
  }
}

TEST_CASE("a newly failing case is a regression, and an old failure is not") {
  const run good = gpu_run({timed("a", 1, 100)});
  const run bad = gpu_run({broken("a", 1)});
  CHECK(compare(good, bad, {}).regressed());
  CHECK_FALSE(compare(bad, bad, {}).regressed());
  CHECK(compare(bad, good, {}).count(change::fixed) == 1);
}

TEST_CASE("another card compares, another model needs the flag, and the CPU never does") {
  const run before = gpu_run({timed("a", 1, 100)});
  run after = before;
  after.context.device.uuid = "another card";
  CHECK(compare(before, after, {}).common.size() == 1);
  after.context.device.name = "another model";
  check_mentions(thrown<usage_error>([&] { compare(before, after, {}); }), "--across-devices");
  CHECK(compare(before, after, {.across_devices = true}).common.size() == 1);
  after.context.where = backend::target::cpu;
  check_mentions(thrown<usage_error>([&] { compare(before, after, {.across_devices = true}); }),
                 "cannot compare");
}

TEST_CASE("a merge reports missing shards, and mixes builds or models only by force") {
  const auto shard = [](std::int64_t index) {
    named_results part{"shard", gpu_run({timed("a", index, 100)})};
    part.content.context.shard = {index, 3, "sweep"};
    return part;
  };
  CHECK(merge({shard(3), shard(1), shard(2)}, false).content.complete);
  CHECK(merge({shard(3), shard(1)}, false).gaps ==
        std::vector<std::string>{"missing shard 2 of 3"});
  CHECK(merge({shard(1), shard(1)}, false).content.cases.size() == 1);

  named_results other = shard(2);
  other.content.context.build = "later";
  check_mentions(thrown<usage_error>([&] { merge({shard(1), other}, false); }),
                 "the build differs");
  other = shard(2);
  other.content.context.device.name = "another model";
  check_mentions(thrown<usage_error>([&] { merge({shard(1), other}, false); }),
                 "the device differs");
  CHECK(merge({shard(1), other}, true).content.cases.at(1).warnings.size() == 1);
}

TEST_CASE("a merge names differing verdicts, keeps the failure, and keeps the order") {
  const named_results good{"good", gpu_run({timed("a", 9, 100), timed("a", 1, 100)})};
  const named_results bad{"bad", gpu_run({broken("a", 9)})};
  for (const std::vector<named_results>& parts : {std::vector{good, bad}, std::vector{bad, good}}) {
    const std::vector<case_record> cases = merge(parts, false).content.cases;
    REQUIRE(cases.size() == 2);
    CHECK(cases[0].state == cuvette::status::wrong);
    check_mentions(cases[0].warnings.at(0).text, "ok in 'good'");
    check_mentions(cases[0].warnings.at(0).text, "wrong in 'bad'");
  }
}
