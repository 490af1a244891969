#include "device/limits.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "base/units.hpp"

namespace cuvette::detail {
namespace {

void require_within(const char* what, extent size, extent limit) {
  if (size.x < 1 || size.y < 1 || size.z < 1) {
    throw launch_error(
        concat("a ", what, " of ", to_string(size), " is empty: each side must be at least 1"));
  }
  if (size.x > limit.x || size.y > limit.y || size.z > limit.z) {
    throw launch_error(concat("a ", what, " of ", to_string(size),
                              " exceeds the device's limit of ", limit.x, " along x, ", limit.y,
                              " along y and ", limit.z, " along z"));
  }
}

void require_shared_fits(std::size_t bytes) {
  const std::size_t limit = device().max_shared_bytes;
  if (bytes > limit) {
    throw launch_error(concat(bytes, " bytes of shared memory exceed the device's limit of ", limit,
                              " (", format_bytes(static_cast<double>(limit)), ") a block"));
  }
}

}  // namespace

std::string to_string(extent size) {
  if (size.z != 1) return concat(size.x, 'x', size.y, 'x', size.z);
  return size.y != 1 ? concat(size.x, 'x', size.y) : concat(size.x);
}

void require_device_accepts(const geometry& shape) {
  const device_properties& limits = device();
  const extent block = shape.block;
  // In floating point, since the sides are not yet known to be small.
  if (static_cast<double>(block.x) * static_cast<double>(block.y) * static_cast<double>(block.z) >
      limits.max_threads_per_block) {
    throw launch_error(concat("a block of ", to_string(block),
                              " threads exceeds the device's limit of ",
                              limits.max_threads_per_block, " threads a block"));
  }
  require_within("block", block, limits.max_block);
  require_within("grid", shape.grid, limits.max_grid);
  require_shared_fits(shape.shared_bytes);
}

void require_kernel_accepts(const geometry& shape, const kernel_resources& kernel) {
  if (shape.block.count() > kernel.max_threads) {
    throw launch_error(concat(
        "a block of ", to_string(shape.block), " threads exceeds this kernel's limit of ",
        kernel.max_threads, ", set by its launch bounds",
        kernel.registers > 0 ? concat(" or its ", kernel.registers, " registers a thread") : ""));
  }
  constexpr std::size_t static_limit = std::size_t{48} * 1024;
  if (kernel.static_shared_bytes > static_limit) {
    throw launch_error(concat(kernel.static_shared_bytes,
                              " bytes of static shared memory exceed the limit of 48 KiB; use "
                              "extern __shared__ for more"));
  }
  require_shared_fits(shape.shared_bytes + kernel.static_shared_bytes);
}

}  // namespace cuvette::detail
