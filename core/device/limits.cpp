#include "device/limits.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail::backend {
namespace {

void require_within(const char* what, extent size, extent limit) {
  if (size.x < 1 || size.y < 1 || size.z < 1) {
    throw launch_error(
        fmt::format("a {} of {} is empty: each side must be at least 1", what, to_string(size)));
  }
  if (size.x > limit.x || size.y > limit.y || size.z > limit.z) {
    throw launch_error(fmt::format(
        "a {} of {} exceeds the device's limit of {} along x, {} along y and {} along z", what,
        to_string(size), limit.x, limit.y, limit.z));
  }
}

void require_shared_fits(std::size_t bytes, std::size_t limit) {
  if (bytes > limit) {
    throw launch_error(
        fmt::format("{} bytes of shared memory exceed the device's limit of {} ({}) a block", bytes,
                    limit, base::format_bytes(static_cast<double>(limit))));
  }
}

}  // namespace

std::string to_string(extent size) {
  if (size.z != 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("{}x{}", size.x, size.y) : std::to_string(size.x);
}

void require_device_accepts(const geometry& shape, const device_properties& limits) {
  const extent block = shape.block;
  // In floating point, since the sides are not yet known to be small.
  if (static_cast<double>(block.x) * static_cast<double>(block.y) * static_cast<double>(block.z) >
      limits.max_threads_per_block) {
    throw launch_error(
        fmt::format("a block of {} threads exceeds the device's limit of {} threads a block",
                    to_string(block), limits.max_threads_per_block));
  }
  require_within("block", block, limits.max_block);
  require_within("grid", shape.grid, limits.max_grid);
  require_shared_fits(shape.shared_bytes, limits.max_shared_bytes);
}

void require_kernel_accepts(const geometry& shape, const kernel_resources& kernel,
                            const device_properties& limits) {
  if (shape.block.count() > kernel.max_threads) {
    throw launch_error(fmt::format(
        "a block of {} threads exceeds this kernel's limit of {}, set by its launch bounds{}",
        to_string(shape.block), kernel.max_threads,
        kernel.registers > 0 ? fmt::format(" or its {} registers a thread", kernel.registers)
                             : ""));
  }
  constexpr std::size_t static_limit = std::size_t{48} * 1024;
  if (kernel.static_shared_bytes > static_limit) {
    throw launch_error(
        fmt::format("{} bytes of static shared memory exceed the limit of 48 KiB; use extern "
                    "__shared__ for more",
                    kernel.static_shared_bytes));
  }
  require_shared_fits(shape.shared_bytes + kernel.static_shared_bytes, limits.max_shared_bytes);
}

void require_whole_clusters(extent cluster, extent grid) {
  if (cluster.x < 1 || cluster.y < 1 || cluster.z < 1 || grid.x % cluster.x != 0 ||
      grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
    throw launch_error(fmt::format("a cluster of {} blocks does not divide the grid of {}",
                                   to_string(cluster), to_string(grid)));
  }
}

}  // namespace cuvette::detail::backend
