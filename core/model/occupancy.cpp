#include "model/occupancy.hpp"

#include <algorithm>
#include <cmath>

namespace cuvette::detail::model {

residency residency_of(const machine& profile, double threads, double shared_bytes,
                       double registers) {
  constexpr double registers_per_scheduler = 16384;
  constexpr double reserved_shared_bytes = 1024;  // by the driver, for each block
  constexpr double least_l1_bytes = 28 << 10;     // which shared memory cannot take
  const results::device_record& device = profile.device;
  const double warps = std::ceil(threads / 32);
  const double warp_registers = std::max(std::ceil(registers / 8), 1.0) * 8 * 32;
  const double shared = shared_bytes + reserved_shared_bytes;
  const auto all_shared = static_cast<double>(device.resident_shared_bytes);
  const double by_threads = std::floor(static_cast<double>(device.resident_threads) / 32 / warps);
  const std::pair<double, resource> bounds[] = {
      {by_threads, resource::none},
      {static_cast<double>(device.resident_blocks), resource::block_size},
      {std::floor(4 * std::floor(registers_per_scheduler / warp_registers) / warps),
       resource::registers},
      {std::floor(all_shared / shared), resource::shared_memory}};
  auto [blocks, bound] = *std::ranges::min_element(bounds);
  if (bound == resource::none && blocks * warps * 32 < static_cast<double>(device.resident_threads))
    bound = resource::block_size;
  blocks = std::max(blocks, 1.0);
  return {blocks, bound, std::max(all_shared - blocks * shared, 0.0) + least_l1_bytes};
}

}  // namespace cuvette::detail::model
