#include "model/calibration.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

#include "base/text.hpp"
#include "model/caches.hpp"
#include "model/overlap.hpp"

namespace cuvette::detail::model {
namespace {

class prober {
 public:
  explicit prober(const probe_runner& run) : run_(run) {}

  results::case_record attempt(const std::string& variant,
                               const std::vector<std::string>& axes) const {
    return run_(variant, axes);
  }

  static double time_of(const results::case_record& result) {
    if (result.rankable()) return result.time_ns.value_or(results::interval{}).median;
    throw error(fmt::format("the probe {} has no time: {}", result.id.title(), result.message));
  }

  results::case_record record(const std::string& variant,
                              const std::vector<std::string>& axes) const {
    results::case_record result = attempt(variant, axes);
    time_of(result);
    return result;
  }

  double time(const std::string& variant, const std::vector<std::string>& axes) const {
    return time_of(attempt(variant, axes));
  }

 private:
  const probe_runner& run_;
};

void measure_memory(const prober& probe, machine& profile) {
  constexpr double gibibyte = 0x1p30;  // what a streaming probe moves each way
  // A quarter of L2 at most, since its halves may each keep a copy.
  const auto in_l2 = std::bit_floor(static_cast<std::uint64_t>(profile.device.l2_bytes / 4));
  const std::string vectors = fmt::format("window={}", in_l2 / 16);
  profile.dram_copy_bandwidth = 2 * gibibyte / probe.time("streaming/baseline", {});
  profile.dram_read_bandwidth = gibibyte / probe.time("streaming/reading", {});
  profile.dram_write_bandwidth = gibibyte / probe.time("streaming/writing", {});
  profile.l2_read_bandwidth = gibibyte / probe.time("streaming/reading", {vectors});
  profile.l2_write_bandwidth = gibibyte / probe.time("streaming/writing", {vectors});

  constexpr double accesses = 0x1p24;
  const std::string words = fmt::format("window={}", in_l2 / 4);
  profile.dram_scattered_reads = accesses / probe.time("scattering/baseline", {});
  profile.dram_scattered_writes = accesses / probe.time("scattering/writing", {});
  profile.l2_scattered_reads = accesses / probe.time("scattering/baseline", {words});
  profile.l2_scattered_writes = accesses / probe.time("scattering/writing", {words});
  profile.l2_scattered_atomics = accesses / probe.time("scattering/atomic", {words});
  profile.atomic_turn_ns = probe.time("contention/baseline", {"n=2^18"}) / 0x1p18;

  const auto chase = [&](int links, int lines) {
    return probe.time("chase", {fmt::format("n={}", links), fmt::format("lines={}", lines)});
  };
  profile.dram_latency_ns = chase(4096, 4096) / 4096;
  profile.l2_latency_ns = (chase(4096 + 64, 64) - chase(64, 64)) / 4096;
  profile.shared_bandwidth = probe.record("banks", {}).bandwidth();
}

pipe_rates measure_pipes(const prober& probe, const machine& profile) {
  const double clock = profile.device.clock_ghz;
  const double all_cycles = clock * static_cast<double>(profile.device.multiprocessors);
  pipe_rates rates;
  const auto turn = [&](const std::string& variant) {
    constexpr double instructions = 0x1p21 / 32 * 512 * 8;
    return probe.time("pipes/" + variant, {}) * all_cycles / instructions;
  };
  rates.integer = turn("baseline");
  rates.multiply = turn("multiplying");
  rates.wide_multiply = turn("widening");
  rates.fp16 = turn("halves");
  rates.special = turn("special");
  rates.shuffle = turn("shuffling");
  rates.constant = turn("constants");

  // The GPU may lack some of these, or the probes may have been built without sm_90a.
  const auto products = [&](const std::string& variant, double size, double otherwise) {
    const results::case_record result = probe.attempt("tensor_cores/" + variant, {});
    if (result.skipped_because == results::skip_cause::needs_architecture) return otherwise;
    return 0x1p20 / 32 * 512 * size / prober::time_of(result) / all_cycles;
  };
  rates.mma = products("baseline", 16 * 8 * 16, profile.fp32_rate / 2 / all_cycles);
  rates.mma_fp64 = products("doubles", 8 * 8 * 4, profile.fp64_rate / 2 / all_cycles);
  rates.wgmma =
      products("warpgroups", 16 * 64 * 16, rates.mma * pipe_rates{}.wgmma / pipe_rates{}.mma);
  rates.l2_bytes = 0x1p24 / probe.time("streaming/alone", {"n=2^20", "window=2^16"}) / clock;

  const auto wait = [&](const std::string& variant, int threads) {
    const auto time = [&](const char* steps) {
      return probe.time(
          "pipes/" + variant + "_wait",
          {fmt::format("n={}", threads), fmt::format("blocksize={}", threads), steps});
    };
    return (time("steps=2048") - time("steps=1024")) * clock / 1024;
  };
  rates.special_wait = wait("special", 32);
  rates.shuffle_wait = wait("shuffle", 32);
  rates.shared_wait = wait("shared", 32);
  rates.l1_wait = wait("l1", 32);
  const double alone = wait("barrier", 32);
  rates.barrier_turn = std::clamp((wait("barrier", 1024) - alone) / 31, 0.01, alone / 2);
  rates.barrier_wait = alone - rates.barrier_turn;
  // Blocks start too slowly for one atomic each.
  rates.integer_atomic = probe.time("contention/integers", {"n=2^13"}) * clock / 0x1p18;
  return rates;
}

/// Solves the model for the times of the `waiting` probe.
block_costs measure_blocks(const prober& probe, const machine& profile, int threads) {
  const std::string blocksize = fmt::format("blocksize={}", threads);
  constexpr double elements = 0x1p26;
  const double streaming = dram_time(profile, 4 * elements, 4 * elements);
  const double resident = residency_of(profile, threads, 0, 0).blocks *
                          static_cast<double>(profile.device.multiprocessors);
  const auto life = [&](int rounds, int barriers) {
    const double time = probe.time("waiting", {blocksize, fmt::format("rounds={}", rounds),
                                               fmt::format("barriers={}", barriers)});
    return apart_from(time, streaming) * resident * threads * rounds / elements;
  };
  // With one round, small blocks would be limited by dispatch.
  const int fewest = std::max(256 / threads, 1);
  const double base = life(fewest, 0);
  const double round = std::max((life(fewest * 4, 0) - base) / (3 * fewest), profile.l2_latency_ns);
  return {.threads = static_cast<double>(threads),
          .dispatch_ns = probe.time("dispatch", {"n=2^18", blocksize}) / 0x1p18,
          .turnover_ns = std::max(base - fewest * round, 0.0),
          .round_ns = round,
          .barrier_ns = std::max((life(fewest, 8) - base) / (8 * fewest), 0.0)};
}

}  // namespace

machine calibrate(const results::run_context& context, const probe_runner& run) {
  const prober probe(run);
  machine profile;
  profile.name = machine_name(context.device.name);
  profile.device = context.device;
  profile.device.uuid.clear();  // a profile stands for every card of the model
  profile.driver = context.driver;
  profile.measured = context.started;
  profile.launch_floor_ns =
      probe.record("dispatch", {}).measured.value_or(results::measurement{}).floor_ns;
  profile.fp32_rate = probe.record("arithmetic", {"type=float"}).flop_rate();
  profile.fp64_rate = probe.record("arithmetic", {"type=double"}).flop_rate();
  measure_memory(probe, profile);
  profile.pipes = measure_pipes(probe, profile);
  for (int threads = 64; threads <= 1024; threads *= 2) {
    profile.blocks.push_back(measure_blocks(probe, profile, threads));
  }
  return profile;
}

std::string machine_name(const std::string& device_name) {
  std::string name = base::to_lower(device_name);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::vector<std::string> words = base::split(name, ' ');
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "nvidia"; });
  return words.empty() ? "gpu" : base::join(words, "-");
}

}  // namespace cuvette::detail::model
