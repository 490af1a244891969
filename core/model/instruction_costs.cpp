#include "model/instruction_costs.hpp"

#include <algorithm>
#include <cmath>

namespace cuvette::detail::model {

using results::access_space;
using results::machine_instruction;
using enum results::machine_operation;

bool uses_l1(const machine_instruction& in) {
  return in.operation >= load && in.operation <= texture;
}

instruction_costs::instruction_costs(const machine& profile, const results::launch_trace& launch,
                                     const memory_flow& memory, double load, double batching)
    : launch_(launch), rates_(profile.rates()), statements_(launch.statements.size()) {
  const double clock = profile.device.clock_ghz;
  const double all_cycles = clock * static_cast<double>(profile.device.multiprocessors);
  constexpr double flops_of_instruction = 2 * 32;
  fp32_ = flops_of_instruction * all_cycles / profile.fp32_rate;
  fp64_ = flops_of_instruction * all_cycles / profile.fp64_rate;
  l1_pass_ = results::line_bytes * all_cycles / profile.shared_bandwidth;

  const double from_dram =
      clock * std::lerp(profile.dram_latency_ns, profile.costs_of(launch.threads).round_ns, load);
  const double from_l2 = from_dram * profile.l2_latency_ns / profile.dram_latency_ns;
  longest_miss_ = from_l2 / batching;
  const double leaving =
      1 - left_in_l2(profile, memory.dram_written) / std::max(memory.dram_written, 1.0);
  const double dram_bytes = std::max(memory.dram_read + memory.dram_written * leaving, 1.0);
  for (std::size_t i = 0; i < launch.accesses.size(); ++i) {
    const results::access_trace& access = launch.accesses[i];
    const access_flow& flow = memory.accesses[i];
    statement_memory& own = statements_[access.statement];
    own.l1_cycles += access.total.l1_cycles;
    own.dram_share += (flow.dram_read + flow.dram_written * leaving) / dram_bytes;
    own.l2_share += flow.l2_ns / std::max(memory.l2_ns, 1e-9);
    if (access.space == access_space::constant) own.constant_reads += access.total.request_lines;
    if (access.space == access_space::shared || access.space == access_space::constant ||
        access.kind == results::access_kind::write) {
      continue;
    }
    const double miss = std::lerp(from_l2, from_dram, flow.waits_for_dram) / batching;
    own.requests += access.total.requests;
    own.extra_wait +=
        access.total.requests * flow.waits_for_l2 * std::max(miss - rates_.l1_wait, 0.0);
    longest_miss_ = std::max(longest_miss_, miss);
  }
  for (const machine_instruction& in : launch.code) {
    if (uses_l1(in)) statements_[in.statement].issued += in.runs;
  }
}

double instruction_costs::passes_of(const machine_instruction& in) const {
  const statement_memory& own = statements_[in.statement];
  if (in.operation == group_tensor)
    return own.l1_cycles / std::max(launch_.statements[in.statement].runs, 1.0);
  if (in.operation == shuffle) return rates_.shuffle / l1_pass_;
  if (in.operation == texture) return 8;  // it filters four lanes at a time
  if (!uses_l1(in)) return 0;
  return own.l1_cycles > 0 && own.issued > 0 ? own.l1_cycles / own.issued : 1;
}

std::pair<limiter, double> instruction_costs::pipe_of(const machine_instruction& in) const {
  switch (in.operation) {
    case integer:
      return {limiter::integer, rates_.integer};
    case multiply:
      return {limiter::multiply, rates_.multiply};
    case wide_multiply:
      return {limiter::multiply, rates_.wide_multiply};
    case fp16:
      // The rate is that of two pipes, of which `ptxas` chooses one.
      return {in.mnemonic.ends_with("MMA") ? limiter::tensor : limiter::fp16, 2 * rates_.fp16};
    case fp32:
      return {limiter::fp32, fp32_ * in.operand_cycles};
    case fp64:
      return {limiter::fp64, fp64_};
    case special:
      return {limiter::special, rates_.special};
    case constant_load: {
      const double runs = std::max(launch_.statements[in.statement].runs, 1.0);
      return {limiter::constants,
              rates_.constant * std::max(statements_[in.statement].constant_reads / runs, 1.0)};
    }
    case tensor:
      return {limiter::tensor, in.multiply_adds / rates_.mma};
    case tensor_fp64:
      // The rate is that of the smallest shape, which uses half of the unit.
      return {limiter::tensor, std::max(in.multiply_adds / 2, 8.0 * 8 * 4) / rates_.mma_fp64};
    case group_tensor:
      return {limiter::tensor, in.multiply_adds / rates_.wgmma};
    default:
      return {limiter::issue, 0};
  }
}

std::array<std::pair<limiter, double>, 3> instruction_costs::work_of(
    const machine_instruction& in) const {
  // The faster of these two keeps up with the schedulers on any GPU.
  const double issue = std::min(fp32_, rates_.fp16);
  return {{{limiter::issue, issue * in.operand_cycles},
           pipe_of(in),
           {limiter::l1, passes_of(in) * l1_pass_}}};
}

instruction_delays instruction_costs::delays_of(const machine_instruction& in) {
  const statement_memory& own = statements_[in.statement];
  // What has no wait of its own in the profile goes the way of special functions.
  instruction_delays made{.result = rates_.special_wait, .source = rates_.special_wait / 2};
  if (uses_l1(in)) {
    made.queued = passes_of(in);
    made.result = made.queued + (in.operation == texture ? rates_.l1_wait + longest_miss_
                                 : own.requests > 0 ? rates_.l1_wait + own.extra_wait / own.requests
                                                    : rates_.shared_wait);
  }
  switch (in.operation) {
    case async_copy:
      latest_copy_ = made.result;
      break;
    case commit:
      made.result = latest_copy_;
      break;
    case shuffle:
      made.result = rates_.shuffle_wait;
      made.queued = passes_of(in);
      break;
    case special:
      made.queued = schedulers * rates_.special;
      made.queue = 1;
      break;
    case group_tensor:
      made.blocks = schedulers * pipe_of(in).second;
      break;
    case barrier:
      made.blocks = rates_.barrier_wait + rates_.barrier_turn * std::ceil(launch_.threads / 32);
      break;
    default:
      break;
  }
  return made;
}

}  // namespace cuvette::detail::model
