#include "model/counters.hpp"

#include "base/text.hpp"

namespace cuvette::detail::model {

void add_counters(const machine& profile, const estimated_launch& launch,
                  results::counter_values& counters) {
  const results::launch_trace& trace = launch.trace;
  const auto add = [&](const char* family, const char* operation, double count) {
    counters[fmt::format("l1tex__{}_op_{}.sum", family, operation)] += count;
  };
  constexpr const char* requests = "t_requests_pipe_lsu_mem_global";
  constexpr const char* sectors = "t_sectors_pipe_lsu_mem_global";
  constexpr const char* wavefronts = "data_pipe_lsu_wavefronts_mem_shared";
  for (const char* operation : {"ld", "st", "atom", "red"}) {
    add(requests, operation, 0);
    add(sectors, operation, 0);
    if (*operation != 'r') add(wavefronts, operation, 0);
  }
  // An atomic whose result is not used becomes a reduction.
  std::vector<bool> reduces(trace.statements.size());
  for (const results::machine_instruction& in : trace.code) {
    counters["smsp__inst_executed.sum"] += in.runs;
    if (in.mnemonic == "RED") reduces[in.statement] = true;
  }
  for (const results::access_trace& access : trace.accesses) {
    if (access.is_bulk) continue;
    const char* operation =
        std::array{"ld", "st", "atom"}.at(static_cast<std::size_t>(access.kind));
    if (access.space == results::access_space::shared)
      add(wavefronts, operation, access.total.wavefronts);
    if (access.space != results::access_space::global) continue;
    if (reduces[access.statement]) operation = "red";
    add(requests, operation, access.total.requests);
    add(sectors, operation, access.total.request_sectors);
  }
  const memory_flow& memory = launch.costs.memory;
  counters["dram__bytes_read.sum"] += memory.dram_read;
  counters["dram__bytes_write.sum"] +=
      memory.dram_written - left_in_l2(profile, memory.dram_written);
}

}  // namespace cuvette::detail::model
