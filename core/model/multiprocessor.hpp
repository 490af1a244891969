#pragma once

#include "model/caches.hpp"
#include "model/limiter.hpp"

// What one block asks of its multiprocessor.
namespace cuvette::detail::model {

struct launch_conditions {
  cache_state cache{};

  // For a trace without code.
  double registers = 0;  ///< of a thread; 0 if no GPU build has told
  double flops = 0;
  bool double_precision = false;

  double batching = 1;  ///< supposes that so many times more loads are in flight
};

/// A stretch of a block's life, in nanoseconds.
struct block_stage {
  double busy = 0;                      ///< its multiprocessor's
  double waiting = 0;                   ///< what makes it longer than that, if the block is alone
  double dram_share = 1, l2_share = 1;  ///< of the launch's
};

struct block_demands {
  by_limiter<double> units{};  ///< in nanoseconds
  block_stage whole{};
  bool is_pipelined = false;          ///< its loads are asynchronous, and run ahead of its work
  std::vector<block_stage> stages{};  ///< between its outermost loops and barriers

  /// Each statement's part in a term, in any unit.
  by_limiter<std::vector<double>> parts{};
};

/// `load` is from 0 for idle memory to 1 for memory as busy as in a copy.
block_demands demands_of(const machine& profile, const results::launch_trace& launch,
                         const memory_flow& memory, const launch_conditions& conditions,
                         double load);

/// How long a multiprocessor takes for what its units are given.
double busy_time(const by_limiter<double>& units);

}  // namespace cuvette::detail::model
