#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/occupancy.hpp"

namespace cuvette::detail::sweep {

struct residency {
  std::int64_t blocks;     ///< on a multiprocessor at once
  double occupancy;        ///< the share of its warps that they fill
  std::string limited_by;  ///< "registers", "shared memory", "blocks" or "threads"
};

/// For 90 as for sm_90. Nothing for an unknown architecture.
std::optional<residency> residency_on(int architecture, const base::block_needs& block);

}  // namespace cuvette::detail::sweep
