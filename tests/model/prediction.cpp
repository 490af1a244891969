#include "model/prediction.hpp"

#include <cuvette/error.hpp>

#include <bit>
#include <cmath>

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
                             .fetching_requests = bytes / width / 32,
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
          .buffers = {{"in", bytes}, {"out", bytes}},
          .statements = {{}},
          .accesses = {{.total = all},
                       {.kind = results::access_kind::write, .buffer = 1, .total = all}}};
}

/// Each warp runs one instruction 1000 times, and can go on after `stall` cycles.
results::launch_trace computing(results::machine_operation operation, double blocks,
                                int stall = 1) {
  return {.blocks = blocks,
          .threads = 256,
          .statements = {{}},
          .code = {{.operation = operation,
                    .stall = stall,
                    .runs = blocks * 8 * 1000,
                    .longest_runs = 1000}}};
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
  const auto fits = [&](double threads, double shared_bytes, double registers) {
    const residency found = residency_of(profile, threads, shared_bytes, registers);
    return std::pair(static_cast<int>(found.blocks), found.bound);
  };
  CHECK(fits(32, 0, 0) == std::pair(32, resource::block_size));
  CHECK(fits(768, 0, 0) == std::pair(2, resource::block_size));
  CHECK(fits(256, 0, 32) == std::pair(8, resource::none));
  CHECK(fits(256, 0, 65) == std::pair(3, resource::registers));
  CHECK(fits(256, 100 << 10, 0) == std::pair(2, resource::shared_memory));
}

TEST_CASE("each pipe has its own rate, also with a profile that predates those") {
  using enum results::machine_operation;
  const machine profile = read_machine(stored);
  for (const auto& [operation, unit, cycles] : {std::tuple{fp32, limiter::fp32, 0.25},
                                                {integer, limiter::integer, 0.5},
                                                {fp64, limiter::fp64, 0.5},
                                                {special, limiter::special, 2.0},
                                                {other, limiter::issue, 0.25}}) {
    const launch_costs costs = estimate(profile, computing(operation, 132 * 80), {});
    CHECK(costs.largest() == unit);
    CHECK(costs.time_ns == Approx(80 * 8 * 1000 * cycles / 1.98).epsilon(0.06));
  }
}

TEST_CASE("a small grid waits for its chains, and one block too many costs a wave") {
  const machine profile = read_machine(stored);
  const auto costs = [&](double blocks) {
    return estimate(profile, computing(results::machine_operation::fp32, blocks, 40), {});
  };
  CHECK(costs(1).largest() == limiter::latency);
  CHECK(costs(1).time_ns == Approx(40 * 1000 / 1.98).epsilon(0.05));
  CHECK(costs(132 * 8).time_ns < 1.1 * costs(1).time_ns);
  CHECK(costs(132 * 8 + 1).time_ns > 1.9 * costs(1).time_ns);
}

TEST_CASE("data that is read again comes from DRAM if the caches have lost it") {
  const machine profile = read_machine(stored);
  const auto flow = [&](std::size_t lines_between) {
    results::launch_trace launch = copying(16, 256);
    launch.accesses.pop_back();
    launch.accesses[0].total.repeats.resize(2 * std::bit_width(lines_between) - 1);
    launch.accesses[0].total.repeats.back() = 0x1p30 / 32;
    const memory_flow memory = estimate(profile, launch, {}).memory;
    return std::pair(std::lround(memory.l2_bytes / 0x1p30), std::lround(memory.dram_read / 0x1p30));
  };
  CHECK(flow(16) == std::pair(1L, 1L));
  CHECK(flow(4096) == std::pair(2L, 2L));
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
