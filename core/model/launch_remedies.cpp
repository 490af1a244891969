#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/remedies.hpp"

namespace cuvette::detail::model {
namespace {

/// Gives each thread `factor` times its work, with as many more waits.
void lengthen_threads(results::launch_trace& trace, double factor) {
  for (results::machine_instruction& in : trace.code) in.longest_runs *= factor;
  for (double* each : {&trace.memory_rounds, &trace.cached_rounds, &trace.barriers,
                       &trace.shuffle_rounds, &trace.bulk_rounds}) {
    *each *= factor;
  }
}

void use_more_blocks(const estimated_launch& launch, double room, remedy_list& list) {
  // Only the turns of a loop can be shared out.
  double turns = launch.trace.memory_rounds + launch.trace.cached_rounds;
  for (const results::machine_instruction& in : launch.trace.code)
    turns = std::max(turns, in.longest_runs);
  const double factor = std::floor(std::min({room / launch.trace.blocks, turns, 32.0}));
  if (factor < 2) return;
  remedy made = start_remedy("small grid", launch);
  made.blame.clear();
  made.text = fmt::format(
      "the GPU holds {:.0f} such blocks, and the grid has only {:.0f}; spread the work over more "
      "threads",
      room, launch.trace.blocks);
  made.trace.blocks *= factor;
  lengthen_threads(made.trace, 1 / factor);
  list.push_back(std::move(made));
}

void use_larger_blocks(const machine& profile, const estimated_launch& launch, remedy_list& list) {
  const double threads = launch.trace.threads;
  if (threads > 64) return;
  remedy made = start_remedy("small blocks", launch);
  made.blame.clear();
  made.text = fmt::format(
      "blocks of {:.0f} threads leave the GPU idle, since it starts one every {} ns and holds {} "
      "on a multiprocessor; use 256 threads",
      threads, base::significant(profile.costs_of(threads).dispatch_ns, 2),
      profile.device.resident_blocks);
  made.trace.blocks = std::ceil(made.trace.blocks * threads / 256);
  made.trace.threads = 256;
  made.trace.shared_bytes *= 256 / threads;
  for (results::machine_instruction& in : made.trace.code) in.runs *= std::min(threads / 32, 1.0);
  list.push_back(std::move(made));
}

void raise_occupancy(const machine& profile, const estimated_launch& launch, remedy_list& list) {
  const residency& now = launch.costs.resident;
  if (now.bound != resource::registers && now.bound != resource::shared_memory) return;
  remedy made = start_remedy("occupancy", launch);
  made.blame.clear();
  results::launch_trace& trace = made.trace;
  trace.registers = std::max(trace.registers, std::exchange(made.conditions.registers, 0));
  const bool by_registers = now.bound == resource::registers;
  double& amount = by_registers ? trace.registers : trace.shared_bytes;
  // Much fewer registers would spill.
  const double least = amount * (by_registers ? 0.75 : 0.4);
  const double step = by_registers ? 1 : 256;
  while (residency_of(profile, trace.threads, trace.shared_bytes, trace.registers).blocks <=
         now.blocks) {
    amount -= step;
    if (amount < least) return;
  }
  made.text = fmt::format(
      "only {:.0f} threads fit on a multiprocessor; another block would with {}",
      now.blocks * trace.threads,
      by_registers
          ? fmt::format("{:.0f} registers, which __launch_bounds__({:.0f}, {:.0f}) asks for",
                        amount, trace.threads, now.blocks + 1)
          : base::format_bytes(amount) + " of shared memory");
  list.push_back(std::move(made));
}

void load_more_at_once(const estimated_launch& launch, double room, remedy_list& list) {
  const results::launch_trace& trace = launch.trace;
  double bytes = 0;
  double requests = 0;
  remedy made = start_remedy("few loads in flight", launch);
  const std::vector<double>& waits = launch.costs.parts[limiter::latency];
  for (const results::access_trace& access : trace.accesses) {
    if (access.space != results::access_space::global ||
        access.kind != results::access_kind::read || access.is_bulk) {
      continue;
    }
    bytes += access.total.request_bytes;
    requests += access.total.requests;
    made.blame[access.statement] = waits[access.statement] + 1e-9;
  }
  const double lanes = trace.blocks * trace.threads;
  if (requests == 0) return;
  if (bytes / lanes < 15 && trace.blocks >= 4 * room) {
    made.text = fmt::format("{} in flight per thread; load 16, as a vector or as several elements",
                            base::counted(std::lround(std::max(bytes / lanes, 1.0)), "byte"));
    made.trace.blocks = std::ceil(trace.blocks / 4);
  } else {
    made.text =
        "it waits for one load after another; issue several before using any, by "
        "unrolling, wider loads or several items per thread";
    made.conditions.batching = 2;
  }
  list.push_back(std::move(made));
}

}  // namespace

void add_launch_remedies(const machine& profile, const estimated_launch& launch,
                         remedy_list& list) {
  const double room =
      launch.costs.resident.blocks * static_cast<double>(profile.device.multiprocessors);
  use_more_blocks(launch, room, list);
  use_larger_blocks(profile, launch, list);
  if (launch.trace.blocks > room) raise_occupancy(profile, launch, list);
  load_more_at_once(launch, room, list);
}

}  // namespace cuvette::detail::model
