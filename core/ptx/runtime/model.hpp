#pragma once

#include <cuvette/device.hpp>

#include "base/occupancy.hpp"
#include "device/limits.hpp"

namespace cuvette::detail::ptx {

/// The emulated device, which is like the largest GPU of its architecture.
struct device_model {
  int architecture;
  int multiprocessors;
  // For each multiprocessor.
  int threads, blocks;
  std::size_t shared_bytes;
  std::size_t l2_bytes;

  static constexpr int registers = 65536;

  /// Of a block's shared memory, for the system.
  std::size_t reserved_bytes() const { return base::reserved_shared_bytes(architecture); }
  int resident_blocks(const backend::kernel_resources& kernel, std::int64_t block,
                      std::size_t dynamic_shared_bytes) const;
};

/// That of the newest PTX in the program.
const device_model& emulated_model();

/// If set, programs are told this number instead of the model's. A few multiprocessors make a grid
/// that is sized by their number stride over a small input.
int& reported_multiprocessors();

const device_properties& emulated_properties();

}  // namespace cuvette::detail::ptx
