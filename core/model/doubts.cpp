#include "model/doubts.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace cuvette::detail::model {

namespace {

void add_cache_doubts(const machine& profile, const estimated_launch& launch,
                      std::vector<std::string>& found) {
  const results::launch_trace& trace = launch.trace;
  const launch_costs& costs = launch.costs;
  std::vector<double> from_l2(trace.buffers.size());  // bytes that other blocks are to have left
  double local_ns = 0;
  for (std::size_t i = 0; i < trace.accesses.size(); ++i) {
    const results::access_trace& access = trace.accesses[i];
    const access_flow& flow = costs.memory.accesses[i];
    if (access.kind != results::access_kind::read) continue;
    if (access.space == results::access_space::local) local_ns += flow.l2_ns;
    if (access.space == results::access_space::global &&
        2 * access.total.scattered_requests <= access.total.requests) {
      from_l2[access.buffer] += access.total.bursts * results::burst_bytes - flow.dram_read;
    }
  }
  if (local_ns > 0.1 * costs.time_ns)
    found.emplace_back("its local memory overflows L1, and the order of its use is not followed");
  for (std::size_t i = 0; i < from_l2.size(); ++i) {
    const results::buffer_trace& buffer = trace.buffers[i];
    if (buffer.size < static_cast<double>(profile.device.l2_bytes) ||
        from_l2[i] / profile.dram_read_bandwidth < 1.5 * costs.time_ns) {
      continue;
    }
    found.push_back(fmt::format(
        "blocks that share parts of '{}' are taken to run close together, since L2 cannot hold it",
        buffer.name));
  }
}

}  // namespace

std::vector<std::string> doubts_of(const machine& profile, const estimated_launch& launch) {
  const results::launch_trace& trace = launch.trace;
  std::vector<std::string> found;
  if (trace.blocks == 0) return found;
  if (trace.code.empty()) {
    found.emplace_back(
        "only its memory accesses were seen; instructions count with the ptx backend, for code "
        "from sm_75 to sm_90 with line numbers");
    return found;
  }
  if (!profile.pipes && !profile.device.compute_capability.starts_with("9.")) {
    found.push_back(fmt::format(
        "the profile '{}' has no rates of pipes, so Hopper's stand in; 'cuvette calibrate' "
        "measures them",
        profile.name));
  }
  double instructions = 0;
  for (const results::machine_instruction& in : trace.code) instructions += in.runs;
  const auto note = [&](double least_share, const char* text, const auto& matches) {
    double runs = 0;
    for (const results::machine_instruction& in : trace.code) runs += matches(in) ? in.runs : 0;
    if (runs > least_share * instructions) found.emplace_back(text);
  };
  note(0.02, "some of its machine instructions are not known",
       [](auto& in) { return in.mnemonic == "?"; });
  note(0.005, "the addresses of textures and surfaces are not followed",
       [](auto& in) { return in.operation == results::machine_operation::texture; });
  note(0.002, "its compare-and-swap repeats as often as other warps get in its way",
       [](auto& in) { return in.mnemonic.ends_with(".CAS"); });
  note(0.002, "the time of its fences and sleeps is left out",
       [](auto& in) { return in.mnemonic == "MEMBAR" || in.mnemonic == "NANOSLEEP"; });
  note(0, "the time of printf, malloc and calls through pointers is left out",
       [](auto& in) { return in.mnemonic == "CALL.ABS"; });
  add_cache_doubts(profile, launch, found);
  const double unseen = 1 - trace.sampled_blocks / trace.blocks;
  if (trace.work_spread * std::sqrt(unseen / trace.sampled_blocks) > 0.05) {
    found.push_back(
        fmt::format("its blocks differ greatly in their work, and only {:.0f} were traced",
                    trace.sampled_blocks));
  }
  return found;
}

}  // namespace cuvette::detail::model
