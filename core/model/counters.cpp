#include "model/counters.hpp"

#include "results/metric.hpp"

namespace cuvette::detail::model {
namespace {

namespace metric = results::metric;

// By `access_kind`. The fourth is for an atomic whose result is not used.
constexpr std::array requests{metric::load_requests, metric::store_requests, metric::atom_requests,
                              metric::red_requests};
constexpr std::array sectors{metric::load_sectors, metric::store_sectors, metric::atom_sectors,
                             metric::red_sectors};
constexpr std::array wavefronts{metric::shared_loads, metric::shared_stores,
                                metric::shared_atomics};
constexpr std::size_t reduction = 3;

}  // namespace

void add_counters(const machine& profile, const estimated_launch& launch,
                  results::counter_values& counters) {
  const results::launch_trace& trace = launch.trace;
  for (const char* name : requests) counters.try_emplace(name);
  for (const char* name : sectors) counters.try_emplace(name);
  for (const char* name : wavefronts) counters.try_emplace(name);
  std::vector<bool> reduces(trace.statements.size());
  for (const results::machine_instruction& in : trace.code) {
    counters[metric::instructions] += in.runs;
    if (in.mnemonic == "RED") reduces[in.statement] = true;
  }
  for (const results::access_trace& access : trace.accesses) {
    if (access.is_bulk) continue;
    const auto kind = static_cast<std::size_t>(access.kind);
    if (access.space == results::access_space::shared)
      counters[wavefronts.at(kind)] += access.total.wavefronts;
    if (access.space != results::access_space::global) continue;
    const std::size_t operation = reduces[access.statement] ? reduction : kind;
    counters[requests.at(operation)] += access.total.requests;
    counters[sectors.at(operation)] += access.total.request_sectors;
  }
  const memory_flow& memory = launch.costs.memory;
  counters[metric::dram_read] += memory.dram_read;
  counters[metric::dram_written] += memory.dram_written - left_in_l2(profile, memory.dram_written);
}

}  // namespace cuvette::detail::model
