#include "model/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "model/advice.hpp"

namespace cuvette::detail::model {
namespace {

using results::access_space;

void add(line_figures& to, const results::machine_instruction& in) {
  using enum results::machine_operation;
  to.instructions += in.runs;
  to.idle_lanes += in.runs * (32 - in.lanes);
  if (in.operation == local_load || in.operation == local_store)
    to.local_bytes += in.runs * in.lanes * in.bytes;
}

void add(line_figures& to, const results::access_trace& access) {
  const results::traffic& total = access.total;
  if (access.space == access_space::global) {
    to.requests += total.requests;
    to.sectors += total.request_sectors;
    to.ideal_sectors += total.ideal_sectors;
  } else if (access.space == access_space::shared) {
    to.wavefronts += total.wavefronts;
    to.ideal_wavefronts += total.ideal_wavefronts;
  }
}

void add_lines(const estimated_launch& launch, explained_launch& made) {
  const results::launch_trace& trace = launch.trace;
  std::map<std::pair<std::string, std::int64_t>, explained_line> lines;
  const auto line_of = [&](std::size_t index) -> explained_line& {
    const results::statement_trace& statement = trace.statements[index];
    return lines
        .try_emplace({statement.file, statement.line},
                     explained_line{statement.file, statement.line})
        .first->second;
  };
  for (const results::machine_instruction& in : trace.code) {
    add(line_of(in.statement).figures, in);
    add(made.total, in);
    if (!trace.cubin.empty())
      line_of(in.statement).sass.push_back({in.offset, in.mnemonic, in.runs});
  }
  for (const results::access_trace& access : trace.accesses) {
    add(line_of(access.statement).figures, access);
    add(made.total, access);
  }
  const std::vector<double> times = launch.costs.by_statement();
  for (std::size_t i = 0; i < times.size(); ++i) {
    const results::statement_trace& statement = trace.statements[i];
    if (times[i] > 0) line_of(i).figures.time_ns += times[i];
    if (statement.runs > 0 && !statement.text.empty())
      line_of(i).ptx.push_back({statement.ptx_line, statement.text, statement.runs});
  }
  made.total.time_ns = made.time_ns;
  for (auto& [place, line] : lines) {
    std::ranges::sort(line.ptx, {}, &listed_instruction::place);
    std::ranges::sort(line.sass, {}, &listed_instruction::place);
    made.lines.push_back(std::move(line));
  }
}

void add_occupancy(const machine& profile, const estimated_launch& launch, explained_launch& made) {
  const residency& resident = launch.costs.resident;
  const double offered = made.blocks / static_cast<double>(profile.device.multiprocessors);
  made.occupancy = std::min(resident.blocks, offered) * std::ceil(made.threads / 32) * 32 /
                   static_cast<double>(profile.device.resident_threads);
  constexpr std::array names{"", "block size", "registers", "shared memory"};
  made.occupancy_bound =
      offered < resident.blocks ? "grid size" : names.at(static_cast<std::size_t>(resident.bound));
}

explained_launch explain_launch(const machine& profile, const estimated_launch& launch) {
  const results::launch_trace& trace = launch.trace;
  const launch_costs& costs = launch.costs;
  explained_launch made;
  made.kernel = trace.kernel.empty() && trace.blocks > 0 ? "kernel" : trace.kernel;
  made.symbol = trace.symbol;
  made.cubin.assign(reinterpret_cast<const char*>(trace.cubin.data()), 4 * trace.cubin.size());
  made.blocks = trace.blocks;
  made.threads = trace.threads;
  made.registers = trace.registers;
  made.shared_bytes = trace.shared_bytes;
  made.time_ns = costs.time_ns;
  made.limiter = name_of(costs.largest());
  for_each_limiter([&](limiter each) {
    if (costs.terms[each] > 0)
      made.terms.push_back({name_of(each), costs.terms[each], costs.shares[each]});
  });
  std::ranges::stable_sort(made.terms, std::greater{}, &named_term::time_ns);
  made.dram_bytes = costs.memory.dram_read + costs.memory.dram_written;
  made.l2_bytes = costs.memory.l2_bytes;
  if (trace.blocks == 0) return made;
  add_occupancy(profile, launch, made);
  add_lines(launch, made);
  made.suggestions = suggest(profile, launch);
  return made;
}

}  // namespace

explanation explain(const machine& profile, const results::case_record& traced, bool cold_cache) {
  const std::vector<estimated_launch> launches = estimate_all(profile, traced, cold_cache);
  explanation made{sum_up(profile, traced, launches), {}};
  if (launches.empty()) return made;
  for (const estimated_launch& launch : launches)
    made.launches.push_back(explain_launch(profile, launch));
  const std::size_t longest = longest_of(launches);
  made.predicted.advice =
      advise(launches[longest].costs.largest(), made.launches[longest].suggestions);
  return made;
}

}  // namespace cuvette::detail::model
