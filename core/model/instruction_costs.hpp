#pragma once

#include "model/caches.hpp"
#include "model/limiter.hpp"
#include "model/warp_chain.hpp"

namespace cuvette::detail::model {

inline constexpr double schedulers = 4;  ///< of a multiprocessor

/// What a statement's accesses come to, over the whole grid.
struct statement_memory {
  double l1_cycles = 0;
  double constant_reads = 0;  ///< one for each distinct address of a request
  double issued = 0;          ///< runs of its instructions that move data
  double requests = 0;        ///< that may miss L1, and have a result
  double extra_wait = 0;      ///< their cycles beyond those of a hit
  double dram_share = 0, l2_share = 0;
};

/// What one run of an instruction costs, in cycles.
class instruction_costs {
 public:
  /// `load` is from 0 for idle memory to 1 for memory as busy as in a copy. Misses are taken to be
  /// `batching` times shorter than they are.
  instruction_costs(const machine& profile, const results::launch_trace& launch,
                    const memory_flow& memory, double load, double batching);

  /// Its issue, its pipe, and its passes through L1.
  std::array<std::pair<limiter, double>, 3> work_of(const results::machine_instruction& in) const;

  /// Call it in the order of the code.
  instruction_delays delays_of(const results::machine_instruction& in);

  const std::vector<statement_memory>& statements() const { return statements_; }
  double longest_miss() const { return longest_miss_; }
  double l1_pass() const { return l1_pass_; }

 private:
  double passes_of(const results::machine_instruction& in) const;
  std::pair<limiter, double> pipe_of(const results::machine_instruction& in) const;

  const results::launch_trace& launch_;
  pipe_rates rates_;
  double fp32_, fp64_, l1_pass_;
  double longest_miss_;
  double latest_copy_ = 0;
  std::vector<statement_memory> statements_;
};

bool uses_l1(const results::machine_instruction& in);

}  // namespace cuvette::detail::model
