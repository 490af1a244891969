#include "model/launch_costs.hpp"

#include <algorithm>
#include <numeric>

#include "model/overlap.hpp"

namespace cuvette::detail::model {
namespace {

/// Blocks run in waves, of which the last may leave much of the GPU idle.
void add_waves(const machine& profile, const results::launch_trace& launch,
               const block_demands& block, launch_costs& costs) {
  const auto processors = static_cast<double>(profile.device.multiprocessors);
  const memory_flow& memory = costs.memory;
  // One multiprocessor can draw only so much from L2.
  const double drawing =
      memory.l2_bytes / launch.blocks / profile.rates().l2_bytes / profile.device.clock_ghz;
  const auto l2_of = [&](double blocks) {
    return std::max(memory.l2_ns * blocks / launch.blocks,
                    drawing * std::ceil(blocks / processors));
  };
  const auto time_of = [&](const block_stage& stage, double blocks) {
    const double dram = stage.dram_share * memory.dram_ns * blocks / launch.blocks;
    return overlapped({overlapped({stage.waiting, stage.busy * std::ceil(blocks / processors)}),
                       overlapped({dram, stage.l2_share * l2_of(blocks)}, close_overlap)},
                      block.is_pipelined ? close_overlap : loose_overlap);
  };
  const double wave = costs.resident.blocks * processors;
  const double full = std::floor(launch.blocks / wave);
  const double rest = launch.blocks - full * wave;
  costs.time_ns = full * time_of(block.whole, wave) + (rest > 0 ? time_of(block.whole, rest) : 0);

  // The blocks of the first wave start together, and so cannot overlap one's stage with another's.
  const double first = std::min(launch.blocks, wave);
  double in_step = 0;
  for (const block_stage& stage : block.stages) in_step += time_of(stage, first);
  costs.time_ns += std::max(in_step - time_of(block.whole, first), 0.0);

  // The longest block ends after the others; by half as much if it may have started in any wave.
  const double tail = (launch.longest_block - 1) * (launch.blocks > wave ? 0.5 : 1) *
                      overlapped({block.whole.waiting, block.whole.busy});
  costs.time_ns += tail;

  costs.terms[limiter::l2] = full * l2_of(wave) + l2_of(rest);
  costs.terms[limiter::latency] = std::ceil(launch.blocks / wave) * block.whole.waiting + tail;
  for_each_limiter(
      [&](limiter unit) {
        costs.terms[unit] = block.units[unit] * std::ceil(launch.blocks / processors);
      },
      limiter::l1);
}

/// Memory answers later the busier it is, and later still if it turns from reads to writes. The
/// probes measure that wait in a copy that keeps it half busy or more.
double load_of(const launch_costs& costs) {
  const memory_flow& memory = costs.memory;
  const double writing =
      memory.dram_written / std::max(memory.dram_read + memory.dram_written, 1.0);
  return std::min(2 * std::max(memory.dram_ns, memory.l2_ns) / costs.time_ns, 1.0) *
         std::min(0.5 + writing, 1.0);
}

void add_memory_parts(const results::launch_trace& launch, launch_costs& costs) {
  for (std::vector<double>& each : costs.parts) each.resize(launch.statements.size());
  for (std::size_t i = 0; i < launch.accesses.size(); ++i) {
    const results::access_trace& access = launch.accesses[i];
    const access_flow& flow = costs.memory.accesses[i];
    costs.parts[limiter::dram][access.statement] += flow.dram_read + flow.dram_written;
    costs.parts[limiter::l2][access.statement] += flow.l2_ns;
    if (access.kind == results::access_kind::atomic &&
        access.space == results::access_space::global) {
      costs.parts[limiter::atomics][access.statement] +=
          launch.buffers[access.buffer].atomic_queue * access.total.requests;
    }
  }
}

}  // namespace

limiter launch_costs::busiest() const {
  if (terms[limiter::atomics] == time_ns) return limiter::l2;  // in which they queue
  limiter found = limiter::dram;
  for_each_limiter(
      [&](limiter each) {
        if (each != limiter::atomics && terms[each] > terms[found]) found = each;
      },
      limiter::dram);
  // FP32 runs at the rate of issue, and so is never ahead of that by itself.
  return found == limiter::issue && terms[limiter::fp32] > 0.8 * terms[found] ? limiter::fp32
                                                                              : found;
}

limiter launch_costs::largest() const {
  const auto found = static_cast<limiter>(std::ranges::max_element(terms) - terms.begin());
  // Nsight Compute draws this line at 60 % of rates that no kernel quite reaches.
  constexpr double busy_from = 0.65;
  const bool is_unit = found > limiter::latency && found != limiter::atomics;
  const bool is_busy = found == limiter::latency && terms[busiest()] > busy_from * time_ns;
  return is_unit || is_busy ? busiest() : found;
}

std::vector<double> launch_costs::by_statement() const {
  std::vector<double> times(parts[limiter::dram].size());
  for_each_limiter([&](limiter each) {
    const double all = std::reduce(parts[each].begin(), parts[each].end());
    if (all == 0) return;
    for (std::size_t i = 0; i < times.size(); ++i) times[i] += shares[each] * parts[each][i] / all;
  });
  return times;
}

launch_costs estimate(const machine& profile, const results::launch_trace& launch,
                      const launch_conditions& conditions) {
  launch_costs costs;
  costs.resident = residency_of(profile, std::max(launch.threads, 1.0), launch.shared_bytes,
                                std::max(launch.registers, conditions.registers));
  costs.memory = follow_memory(profile, launch, costs.resident, conditions.cache);
  by_limiter<double>& terms = costs.terms;
  terms[limiter::dram] = costs.memory.dram_ns;
  if (launch.blocks == 0) {
    terms[limiter::latency] = profile.dram_latency_ns;
    costs.time_ns = overlapped({terms[limiter::latency], terms[limiter::dram]});
  } else {
    double load = 1;  // which depends on the time, and that on it
    for (int round = 0; round < 2; ++round) {
      block_demands block = demands_of(profile, launch, costs.memory, conditions, load);
      add_waves(profile, launch, block, costs);
      costs.parts = std::move(block.parts);
      load = load_of(costs);
    }
    terms[limiter::dispatch] = launch.blocks * profile.costs_of(launch.threads).dispatch_ns;
    for (const results::buffer_trace& buffer : launch.buffers) {
      const double turn = std::lerp(profile.atomic_turn_ns,
                                    profile.rates().integer_atomic / profile.device.clock_ghz,
                                    buffer.quick_atomics);
      terms[limiter::atomics] = std::max(terms[limiter::atomics], buffer.atomic_queue * turn);
    }
    costs.time_ns = std::max({costs.time_ns, terms[limiter::dispatch], terms[limiter::atomics]});
  }
  add_memory_parts(launch, costs);

  // Each term has as much of the time as it would give back for a small step. Dispatch and atomics
  // are bounds, and so have all of it or none.
  const auto is_bound = [](limiter each) {
    return each == limiter::dispatch || each == limiter::atomics;
  };
  const bool is_held = std::max(terms[limiter::dispatch], terms[limiter::atomics]) == costs.time_ns;
  double all = 0;
  for_each_limiter([&](limiter each) {
    const bool counts = is_bound(each) ? terms[each] == costs.time_ns : !is_held;
    all += costs.shares[each] = counts ? std::pow(terms[each], loose_overlap) : 0;
  });
  for (double& share : costs.shares) share *= costs.time_ns / all;
  terms[limiter::launch] = profile.launch_floor_ns;
  return costs;
}

}  // namespace cuvette::detail::model
