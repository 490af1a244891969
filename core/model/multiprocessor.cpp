#include "model/multiprocessor.hpp"

#include <algorithm>
#include <utility>

#include "model/instruction_costs.hpp"
#include "model/overlap.hpp"

namespace cuvette::detail::model {
namespace {

using results::machine_instruction;
using results::machine_operation;

/// A block's code between two barriers or ends of loops, in nanoseconds. Its warps go through that
/// together, so one phase does not overlap with the next.
struct phase {
  by_limiter<double> units{};
  double chain = 0;
  double runs = 0, longest_runs = 0;

  /// The chain has the work of one warp for each scheduler in it already.
  double life() const {
    const double warps = std::max(runs / std::max(longest_runs, 1e-9), 1.0);
    const double busy = busy_time(units);
    return overlapped({chain, apart_from(busy, busy / std::ceil(warps / schedulers - 1e-6))});
  }
};

class block_model {
 public:
  block_model(const machine& profile, const results::launch_trace& launch, instruction_costs costs)
      : profile_(profile), launch_(launch), costs_(std::move(costs)) {
    for (std::vector<double>& each : result_.parts) each.resize(launch.statements.size());
  }

  block_demands with_code() && {
    const std::vector<machine_instruction>& code = launch_.code;
    std::vector<instruction_delays> delays;
    std::vector<bool> ends_phase(code.size());
    for (std::size_t i = 0; i < code.size(); ++i) {
      delays.push_back(costs_.delays_of(code[i]));
      const bool loops = code[i].loop_start != machine_instruction::none;
      ends_phase[i] = loops || code[i].operation == machine_operation::barrier;
      if (code[i].loop_start > 0) ends_phase[code[i].loop_start - 1] = true;
    }
    const std::vector<chain_link> chain = follow_chain(code, delays);
    double first_steps = 0;
    bool has_begun = false;
    for (std::size_t i = 0; i < code.size(); ++i) {
      add(code[i], chain[i]);
      has_begun |= uses_l1(code[i]) || code[i].longest_runs > 1;
      first_steps += has_begun ? 0 : chain[i].cycles / clock_;
      const bool is_last = i + 1 == code.size();
      if (!is_last && !ends_phase[i]) continue;
      stage_life_ += std::exchange(phase_, {}).life();
      if (is_last || std::min(code[i].longest_runs, code[i + 1].longest_runs) < 1.01) end_stage();
    }
    result_.is_pipelined |= launch_.bulk_stages > 1;
    if (launch_.bulk_stages > 0) {
      // Each slot of a pipeline is filled again only once its work is done.
      const double miss = costs_.longest_miss() / clock_;
      life_ = std::max(life_ + miss, launch_.bulk_rounds * miss + life_ / launch_.bulk_stages);
      result_.stages.clear();
    }
    // The turnover was measured with a block's first steps in it.
    life_ += std::max(profile_.costs_of(launch_.threads).turnover_ns - first_steps, 0.0);
    result_.whole = {busy_time(result_.units), apart_from(life_, busy_time(result_.units))};
    return std::move(result_);
  }

  block_demands without_code(const launch_conditions& conditions) && {
    double passes = launch_.shuffles;
    for (std::size_t i = 0; i < launch_.statements.size(); ++i) {
      passes += result_.parts[limiter::l1][i] = costs_.statements()[i].l1_cycles;
      result_.parts[limiter::latency][i] = costs_.statements()[i].extra_wait;
    }
    result_.units[limiter::l1] = passes * costs_.l1_pass() / clock_ / launch_.blocks;
    result_.units[limiter::arithmetic] =
        conditions.flops / launch_.blocks * static_cast<double>(profile_.device.multiprocessors) /
        (conditions.double_precision ? profile_.fp64_rate : profile_.fp32_rate);
    const block_costs block = profile_.costs_of(launch_.threads);
    const double cycles = launch_.memory_rounds * costs_.longest_miss() +
                          launch_.cached_rounds * profile_.rates().l1_wait +
                          launch_.shuffle_rounds * profile_.rates().shuffle_wait;
    result_.whole = {busy_time(result_.units),
                     block.turnover_ns + launch_.barriers * block.barrier_ns + cycles / clock_};
    return std::move(result_);
  }

 private:
  void add(const machine_instruction& in, chain_link link) {
    phase_.chain += link.cycles / clock_;
    phase_.runs += in.runs / launch_.blocks;
    phase_.longest_runs += in.longest_runs;
    result_.parts[limiter::latency][launch_.code[link.cause].statement] += link.cycles;
    result_.is_pipelined |= in.operation == machine_operation::async_copy && in.longest_runs > 2;
    for (const auto& [unit, cycles] : costs_.work_of(in)) {
      const double time = cycles / clock_ * in.runs / launch_.blocks;
      for (by_limiter<double>* sum : {&phase_.units, &stage_units_, &result_.units})
        (*sum)[unit] += time;
      result_.parts[unit][in.statement] += time;
    }
    if (!uses_l1(in) || in.runs == 0) return;
    const statement_memory& own = costs_.statements()[in.statement];
    stage_.dram_share += own.dram_share * in.runs / own.issued;
    stage_.l2_share += own.l2_share * in.runs / own.issued;
  }

  void end_stage() {
    stage_.busy = busy_time(std::exchange(stage_units_, {}));
    stage_.waiting = apart_from(stage_life_, stage_.busy);
    result_.stages.push_back(std::exchange(stage_, {0, 0, 0, 0}));
    life_ += std::exchange(stage_life_, 0);
  }

  const machine& profile_;
  const results::launch_trace& launch_;
  instruction_costs costs_;
  double clock_ = profile_.device.clock_ghz;
  block_demands result_;
  phase phase_;
  block_stage stage_{0, 0, 0, 0};
  by_limiter<double> stage_units_{};
  double stage_life_ = 0;
  double life_ = 0;
};

}  // namespace

double busy_time(const by_limiter<double>& units) {
  // FP16 takes half of the FP32 pipe, and that runs at the rate of issue. So they are one bound,
  // not several that get in each other's way.
  double core = std::max({units[limiter::issue], units[limiter::fp16], units[limiter::fp32]});
  for_each_limiter([&](limiter unit) { core = overlapped({core, units[unit]}, close_overlap); },
                   limiter::integer);
  return overlapped({core, units[limiter::l1]});
}

block_demands demands_of(const machine& profile, const results::launch_trace& launch,
                         const memory_flow& memory, const launch_conditions& conditions,
                         double load) {
  block_model block(profile, launch, {profile, launch, memory, load, conditions.batching});
  return launch.code.empty() ? std::move(block).without_code(conditions)
                             : std::move(block).with_code();
}

}  // namespace cuvette::detail::model
