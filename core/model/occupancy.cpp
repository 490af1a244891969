#include "model/occupancy.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/occupancy.hpp"

namespace cuvette::detail::model {

residency residency_of(const machine& profile, double threads, double shared_bytes,
                       double registers) {
  constexpr double least_l1_bytes = 28 << 10;  // which shared memory cannot take
  const results::device_record& device = profile.device;
  const base::multiprocessor_room room{device.architecture(), device.resident_threads / 32,
                                       device.resident_blocks, device.resident_shared_bytes};
  const auto [count, limit] = base::blocks_that_fit(
      room, {std::llround(threads), std::llround(registers), std::llround(shared_bytes)});
  const double blocks = std::max(static_cast<double>(count), 1.0);
  const bool is_full = count * ceil_div(std::llround(threads), 32) >= room.warps;
  // By `block_limit`.
  constexpr std::array bounds{resource::block_size, resource::block_size, resource::registers,
                              resource::shared_memory};
  const double left = static_cast<double>(room.shared_bytes) -
                      blocks * (shared_bytes + base::reserved_shared_bytes(room.architecture));
  return {blocks, is_full ? resource::none : bounds.at(static_cast<std::size_t>(limit)),
          std::max(left, 0.0) + least_l1_bytes};
}

}  // namespace cuvette::detail::model
