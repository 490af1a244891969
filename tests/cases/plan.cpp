#include "cases/plan.hpp"

#include <cuvette/error.hpp>

#include <set>

#include "support/errors.hpp"
#include "sweep/compute_sanitizer.hpp"
#include "sweep/worker_pool.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::cases;
using cuvette::usage_error;
using words = std::vector<std::string>;

namespace {

plan plan_for(const words& patterns, const words& axes = {}) {
  const auto experiment = [](const char* name) {
    return experiment_info{
        .name = name,
        .description = "",
        .stem = name,
        .axes = {{.name = "n", .initial = 64, .least = 1, .most = 1 << 30, .small = 8}},
        .variants = {{"baseline", {}, false, true}, {"fixed", {}, false, false}}};
  };
  return {{experiment("copy"), experiment("scan")},
          {patterns, axes},
          results::run_mode::run,
          default_size::full};
}

words titles(const plan& chosen) {
  words all;
  for (const job& work : chosen.jobs()) {
    for (const results::case_id& id : work) all.push_back(id.title());
  }
  return all;
}

}  // namespace

TEST_CASE("jobs are cut up only where workers would be idle, and keep their cases in order") {
  const plan few = plan_for({"*"}, {"blocksize=[32:320:32]"});
  CHECK(few.jobs_to_share(1) == few.jobs());
  for (const auto& [workers, count] : {std::pair{2, 8}, std::pair{64, 22}}) {
    words shared;
    const std::vector<job> pieces = few.jobs_to_share(workers);
    for (const job& piece : pieces) {
      CHECK(piece.at(0).experiment == piece.back().experiment);
      for (const results::case_id& id : piece) shared.push_back(id.title());
    }
    CHECK(pieces.size() == count);
    CHECK(shared == titles(few));
  }
  const plan many = plan_for({"copy"}, {"n=[1:8]"});
  CHECK(many.jobs_to_share(2) == many.jobs());
}

TEST_CASE("globs, variants and axes multiply into cases") {
  CHECK(plan_for({"*"}).case_count() == 4);
  CHECK(plan_for({"c*", "copy/baseline"}).case_count() == 2);
  CHECK(plan_for({"*/fixed"}, {"n=1,2,3"}).case_count() == 6);
  CHECK(plan_for({"copy"}, {"blocksize=32,64"}).case_count() == 3);
}

TEST_CASE("what names nothing is refused") {
  check_mentions(thrown<usage_error>([] { plan_for({"cpy"}); }), "did you mean 'copy'");
  check_mentions(thrown<usage_error>([] { plan_for({"copy/fixd"}); }), "did you mean 'fixed'");
  check_mentions(thrown<usage_error>([] { plan_for({"copy"}, {"m=1"}); }), "unknown axis 'm'");
  check_mentions(thrown<usage_error>([] { plan_for({"copy/fixed"}, {"blocksize=32"}); }),
                 "no effect");
  check_mentions(thrown<usage_error>([] { plan_for({"copy"}, {"n=1", "n=2"}); }), "twice");
  check_mentions(thrown<usage_error>([] { plan_for({"*"}, {"n=[1:2000]", "blocksize=[1:1000]"}); }),
                 "million");
}

TEST_CASE("axes in lockstep move together, and multiply with the others") {
  CHECK(titles(plan_for({"copy/baseline"}, {"n,blocksize=(8,32),(2^4,64)"})) ==
        words{"copy/baseline n=8 blocksize=32", "copy/baseline n=16 blocksize=64"});
  CHECK(plan_for({"*/baseline"}, {"blocksize, n = (32, 8), (64, 8), (32, 9)"}).case_count() == 6);
  const auto refusal = [](const words& axes) {
    return thrown<usage_error>([&] { plan_for({"copy"}, axes); });
  };
  check_mentions(refusal({"n,blocksize=(8,32),(9)"}), "(9)");
  check_mentions(refusal({"n,blocksize=8,32"}), "(");
  check_mentions(refusal({"n,m=(1,2)"}), "'m'");
  check_mentions(refusal({"n,n=(1,2)"}), "twice");
  check_mentions(refusal({"n,blocksize=(8,32)", "n=4"}), "twice");
}

TEST_CASE("shards split a sweep exactly, and keep a problem's variants together") {
  const plan whole = plan_for({"*"}, {"n=[1:17]"});
  const words all = titles(whole);
  for (const std::size_t count : {1, 3, 7, 50}) {
    std::multiset<std::string> seen;
    for (std::size_t index = 1; index <= count; ++index) {
      plan part = whole;
      part.keep_shard(index, count);
      for (const job& work : part.jobs()) CHECK(work.size() == 2);
      for (const std::string& title : titles(part)) seen.insert(title);
    }
    CHECK(seen == std::multiset(all.begin(), all.end()));
  }
}

TEST_CASE("devices count among those that CUDA_VISIBLE_DEVICES leaves") {
  CHECK(sweep::device_masks("0,2", nullptr) == words{"0", "2"});
  CHECK(sweep::device_masks("1", "5,GPU-abc") == words{"GPU-abc"});
  CHECK(sweep::device_masks("all", "3,1") == words{"3", "1"});
  check_mentions(thrown<usage_error>([] { sweep::device_masks("2", "3,1"); }), "no device 2");
  check_mentions(thrown<usage_error>([] { sweep::device_masks("0,0", nullptr); }), "twice");
}

TEST_CASE("the first report is taken from a compute-sanitizer log") {
  CHECK(sweep::first_sanitizer_report(
            "========= COMPUTE-SANITIZER\n========= ERROR SUMMARY: 0 errors\n")
            .empty());
  CHECK(sweep::first_sanitizer_report(
            "========= COMPUTE-SANITIZER\n========= Invalid read\n=========   at f\n"
            "========= \n========= Another\n") == "Invalid read at f");
}
