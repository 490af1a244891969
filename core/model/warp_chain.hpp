#pragma once

#include <span>
#include <vector>

#include "results/machine_code.hpp"

namespace cuvette::detail::model {

/// In cycles, for one run of an instruction.
struct instruction_delays {
  double result = 0;  ///< from its turn in its queue until its result is there
  double source = 0;  ///< until it has read its registers
  double queued = 0;  ///< for which it holds up the next in its queue
  double blocks = 0;  ///< for which it holds up its warp
  int queue = 0;      ///< 0 or 1
};

struct chain_link {
  double cycles = 0;      ///< over all its runs
  std::size_t cause = 0;  ///< the instruction that it spends most of those waiting for, or itself
};

/// The life of a block's longest warp if it had the multiprocessor to itself, by instruction.
std::vector<chain_link> follow_chain(std::span<const results::machine_instruction> code,
                                     std::span<const instruction_delays> delays);

}  // namespace cuvette::detail::model
