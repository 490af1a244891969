#include "model/prediction.hpp"

#include <cuvette/error.hpp>

#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "model/calibration.hpp"
#include "support/errors.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::model;
using doctest::Approx;

namespace {

constexpr const char* stored = CUVETTE_TESTS "/compatibility/machine-1.json";

/// A copy of 1 GiB, with `width` bytes for each thread.
results::launch_trace copying(double width, double threads) {
  constexpr double bytes = 0x1p30;
  const results::traffic all{.requests = bytes / width / 32,
                             .request_bytes = bytes,
                             .request_sectors = bytes / 32,
                             .request_lines = bytes / 128,
                             .bytes = bytes,
                             .sectors = bytes / 32,
                             .bursts = bytes / 64,
                             .lines = bytes / 128,
                             .stretches = bytes / 256};
  return {.blocks = bytes / width / threads,
          .threads = threads,
          .memory_rounds = 1,
          .buffers = {{.name = "in", .size = bytes, .reads = all},
                      {.name = "out", .size = bytes, .writes = all}}};
}

}  // namespace

TEST_CASE("a copy is limited by dispatch, by latency or by DRAM, as its shape changes") {
  const machine profile = read_machine(stored);
  const launch_costs small = estimate(profile, copying(4, 32), {});
  CHECK(small.largest() == limiter::dispatch);
  CHECK(small.time_ns == Approx(0x1p23 * profile.costs_of(32).dispatch_ns));
  CHECK(estimate(profile, copying(4, 1024), {}).largest() == limiter::latency);
  const launch_costs wide = estimate(profile, copying(16, 256), {});
  CHECK(wide.largest() == limiter::dram);
  CHECK(wide.time_ns == Approx(0x1p31 / profile.dram_copy_bandwidth).epsilon(0.03));
}

TEST_CASE("threads, registers and shared memory each limit the blocks that are resident") {
  const machine profile = read_machine(stored);
  CHECK(resident_blocks(profile, 32, 0, 0) == 132 * 32);
  CHECK(resident_blocks(profile, 256, 0, 32) == 132 * 8);
  CHECK(resident_blocks(profile, 256, 0, 65) == 132 * 3);
  CHECK(resident_blocks(profile, 256, 100 << 10, 0) == 132 * 2);
}

TEST_CASE("a profile that would give nonsense is refused") {
  const base::scratch_folder folder;
  const auto refusal = [&](const char* from, const char* to) {
    base::write_file(folder.file("m.json"), base::replace_all(base::read_file(stored), from, to));
    return thrown<cuvette::usage_error>([&] { find_machine("m", {folder.path()}); });
  };
  check_mentions(refusal("\"l2_read_gb_per_s\": ", "\"l2_read_gb_per_s\": -"),
                 "\"l2_read_gb_per_s\" is -");
  check_mentions(refusal("\"dram_latency_ns\"", "\"other\""), "\"dram_latency_ns\" is missing");
  check_mentions(refusal("\"version\": 1", "\"version\": 9"), "newer");
  check_mentions(refusal("cuvette-machine", "cuvette-results"), "not a cuvette-machine file");
}

TEST_CASE("a profile is named after its GPU, safely for a file") {
  CHECK(machine_name("NVIDIA H200") == "h200");
  CHECK(machine_name("../NVIDIA GeForce RTX 4090") == "geforce-rtx-4090");
}
