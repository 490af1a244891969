#pragma once

#include "model/machine.hpp"

namespace cuvette::detail::model {

enum class resource : std::uint8_t { none, block_size, registers, shared_memory };

struct residency {
  double blocks;    ///< on one multiprocessor at once
  resource bound;   ///< what keeps it from being full
  double l1_bytes;  ///< that their shared memory leaves
};

/// With 0 registers, they are taken to be no bound.
residency residency_of(const machine& profile, double threads, double shared_bytes,
                       double registers);

}  // namespace cuvette::detail::model
