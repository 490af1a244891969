#include "model/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "model/advice.hpp"

namespace cuvette::detail::model {
namespace {

// Round figures, not measured: they matter only to a block with hundreds of such waits.
constexpr double l1_hit_cycles = 35;
constexpr double shuffle_cycles = 28;

constexpr double registers_per_multiprocessor = 65536;
constexpr double reserved_shared_bytes = 1024;  // by the driver, for each block

double overlapped(std::initializer_list<double> times, double exponent = overlap_exponent) {
  double sum = 0;
  for (const double time : times) sum += std::pow(time, exponent);
  return std::pow(sum, 1 / exponent);
}

struct dram_traffic {
  double bytes = 0;
  double stretches = 0;
};

/// What reaches DRAM. Blocks that return to the same data are taken to find it in L2, unless they
/// do so at random in a buffer that L2 cannot hold.
dram_traffic past_l2(const results::traffic& asked, double bytes, double buffer_size,
                     double l2_bytes) {
  const double scattered = asked.requests > 0 ? asked.scattered_requests / asked.requests : 0;
  const double repeats_missing = scattered * std::max(1 - l2_bytes / 2 / buffer_size, 0.0);
  const auto reaching = [&](double count, double in_buffer) {
    return std::lerp(std::min(count, in_buffer), count, repeats_missing);
  };
  return {reaching(bytes, buffer_size),
          reaching(asked.stretches, buffer_size / results::stretch_bytes)};
}

struct memory_costs {
  double dram = 0;
  double l2 = 0;
  double miss_share = 0;  ///< of what blocks read from L2
};

memory_costs estimate_memory(const machine& profile, const results::launch_trace& launch,
                             bool cold_cache) {
  const auto l2_bytes = static_cast<double>(profile.device.l2_bytes);
  // A packet between L1 and L2 carries from one to four sectors of a line.
  const auto packets = [](double lines, double sectors, double single_rate, double bandwidth) {
    return lines / single_rate +
           (sectors - lines) / 3 * std::max(results::line_bytes / bandwidth - 1 / single_rate, 0.0);
  };
  double read = 0;
  double written = 0;
  double seeking = 0;
  double from_l2 = 0;
  double l2_reading = 0;
  double l2_writing = 0;
  for (const results::buffer_trace& buffer : launch.buffers) {
    const results::traffic& reads = buffer.reads;
    const dram_traffic in =
        past_l2(reads, reads.bursts * results::burst_bytes, buffer.size, l2_bytes);
    read += in.bytes;
    seeking += in.stretches / profile.dram_scattered_reads;
    if (buffer.size > results::stays_in_l1) {
      from_l2 += reads.sectors * results::sector_bytes;
      l2_reading += packets(reads.lines, reads.sectors, profile.l2_scattered_reads,
                            profile.l2_read_bandwidth);
    }
    for (const results::traffic* changes : {&buffer.writes, &buffer.atomics}) {
      const dram_traffic out =
          past_l2(*changes, changes->sectors * results::sector_bytes, buffer.size, l2_bytes);
      // A sector that leaves L2 half written has to be read first.
      const bool atomic = changes == &buffer.atomics;
      const bool partial = atomic || std::min(changes->bytes, buffer.size) < 0.9 * out.bytes;
      written += out.bytes;
      if (partial && in.bytes < 0.9 * out.bytes) read += out.bytes;
      seeking +=
          out.stretches / (partial ? profile.dram_scattered_writes : profile.dram_scattered_reads);
      l2_writing += packets(changes->request_lines, changes->request_sectors,
                            atomic ? profile.l2_scattered_atomics : profile.l2_scattered_writes,
                            profile.l2_write_bandwidth);
    }
  }
  memory_costs costs{.l2 = overlapped({l2_reading, l2_writing}, 2)};
  if (!cold_cache && read + written <= l2_bytes / 2) return costs;
  const double streaming = dram_time(profile, read, written);
  // What is still in L2 when the launch ends has cost no seeking either.
  const double share = 1 - std::min(written, l2_bytes / 4) / std::max(read + written, 1.0);
  costs.dram = overlapped({streaming, seeking * share}, 2 * overlap_exponent);
  costs.miss_share = from_l2 > 0 ? std::min(read / from_l2, 1.0) : 0;
  return costs;
}

double block_life(const machine& profile, const results::launch_trace& launch, double miss_share) {
  const block_costs block = profile.costs_of(launch.threads);
  // A block waits for its slowest load, so a few misses cost as much as all.
  const double saved =
      (profile.dram_latency_ns - profile.l2_latency_ns) * std::max(1 - 8 * miss_share, 0.0);
  const double round = block.round_ns * (1 - saved / profile.dram_latency_ns);
  const double cycles = launch.cached_rounds * l1_hit_cycles + launch.shuffles * shuffle_cycles;
  return block.turnover_ns + launch.memory_rounds * round + launch.barriers * block.barrier_ns +
         cycles / profile.device.clock_ghz;
}

}  // namespace

double dram_time(const machine& profile, double read, double written) {
  written -= std::min(written, static_cast<double>(profile.device.l2_bytes) / 4);  // stays in L2
  const double reading = 1 / profile.dram_read_bandwidth;
  const double writing = 1 / profile.dram_write_bandwidth;
  const double turning = std::max(2 / profile.dram_copy_bandwidth - reading - writing, 0.0);
  return read * reading + written * writing + std::min(read, written) * turning;
}

double resident_blocks(const machine& profile, double threads, double shared_bytes,
                       double registers) {
  const results::device_record& device = profile.device;
  const double lanes = std::ceil(threads / 32) * 32;
  const double by_registers =
      registers_per_multiprocessor / (std::max(std::ceil(registers / 8), 1.0) * 8 * lanes);
  const double blocks = std::min(
      {static_cast<double>(device.resident_blocks),
       static_cast<double>(device.resident_threads) / lanes, by_registers,
       static_cast<double>(device.resident_shared_bytes) / (shared_bytes + reserved_shared_bytes)});
  return std::max(std::floor(blocks), 1.0) * static_cast<double>(profile.device.multiprocessors);
}

limiter launch_costs::largest() const {
  return static_cast<limiter>(std::ranges::max_element(terms) - terms.begin());
}

launch_costs estimate(const machine& profile, const results::launch_trace& launch,
                      const launch_conditions& conditions) {
  const memory_costs memory = estimate_memory(profile, launch, conditions.cold_cache);
  launch_costs costs;
  costs[limiter::launch] = profile.launch_floor_ns;
  costs[limiter::dram] = memory.dram;
  costs[limiter::l2] = memory.l2;
  costs[limiter::latency] = profile.dram_latency_ns;
  if (launch.blocks > 0) {
    costs.resident =
        resident_blocks(profile, launch.threads, launch.shared_bytes, conditions.registers);
    costs[limiter::dispatch] = launch.blocks * profile.costs_of(launch.threads).dispatch_ns;
    costs[limiter::latency] =
        std::ceil(launch.blocks / costs.resident) * block_life(profile, launch, memory.miss_share);

    // The busiest multiprocessor sets the pace.
    const auto multiprocessors = static_cast<double>(profile.device.multiprocessors);
    const double imbalance =
        std::ceil(launch.blocks / multiprocessors) * multiprocessors / launch.blocks;
    double passes = launch.shared_passes;
    for (const results::buffer_trace& buffer : launch.buffers) {
      passes +=
          buffer.reads.request_lines + buffer.writes.request_lines + buffer.atomics.request_lines;
      costs[limiter::atomics] =
          std::max(costs[limiter::atomics], buffer.atomic_queue * profile.atomic_turn_ns);
    }
    costs[limiter::l1] = imbalance * passes * results::line_bytes / profile.shared_bandwidth;
    costs[limiter::arithmetic] =
        imbalance * conditions.flops /
        (conditions.double_precision ? profile.fp64_rate : profile.fp32_rate);
  }
  const double in_blocks = overlapped({costs[limiter::latency], std::max(memory.dram, memory.l2),
                                       costs[limiter::l1], costs[limiter::arithmetic]});
  costs.time_ns = std::max({in_blocks, costs[limiter::dispatch], costs[limiter::atomics]});
  return costs;
}

results::prediction_record predict(const machine& profile, const results::case_record& traced,
                                   bool cold_cache) {
  const auto work = [](const results::launch_trace& launch) {
    double requests = launch.shared_passes;
    for (const results::buffer_trace& buffer : launch.buffers)
      requests += buffer.reads.requests + buffer.writes.requests;
    return launch.blocks > 0 ? requests + 1 : 0;
  };
  double all_work = 0;
  bool double_precision = false;
  for (const results::launch_trace& launch : traced.trace) {
    all_work += work(launch);
    double_precision |= std::ranges::any_of(launch.buffers, &results::buffer_trace::holds_doubles);
  }

  results::prediction_record result;
  result.machine = profile.name;
  result.limiter = name_of(limiter::launch);
  result.roofline_ns =
      std::max(traced.bytes / profile.dram_copy_bandwidth,
               traced.flops / (double_precision ? profile.fp64_rate : profile.fp32_rate));
  double longest = 0;
  for (const results::launch_trace& launch : traced.trace) {
    const launch_costs costs = estimate(
        profile, launch,
        {.registers =
             static_cast<double>(traced.launch.value_or(results::launch_record{}).registers),
         .flops = traced.flops * work(launch) / std::max(all_work, 1.0),
         .double_precision = double_precision,
         .cold_cache = cold_cache});
    // Measured times are net of one launch.
    result.time_ns += costs.time_ns + (longest > 0 ? profile.launch_floor_ns : 0);
    if (costs.time_ns <= longest) continue;
    longest = costs.time_ns;
    result.limiter = name_of(costs.largest());
    result.advice = advise(profile, launch, costs);
  }
  return result;
}

}  // namespace cuvette::detail::model
