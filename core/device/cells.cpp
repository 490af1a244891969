#include <cuvette/detail/kernel_arguments.hpp>
#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "device/limits.hpp"

namespace cuvette::detail {
namespace {

std::string in_full(extent size) { return fmt::format("{}x{}x{}", size.x, size.y, size.z); }

/// Up to 256 threads, spent along x first, where neighbours are adjacent in memory.
extent block_for(extent cells) {
  const auto side = [](std::int64_t length, std::int64_t most) {
    return std::min(static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(length)), most);
  };
  // A grid is short along y and z, so a long thin shape needs blocks that are tall there.
  const device_properties& limits = device();
  const std::int64_t least_z = side(ceil_div(cells.z, limits.max_grid.z), limits.max_block.z);
  const std::int64_t least_y = side(ceil_div(cells.y, limits.max_grid.y), 256 / least_z);
  const std::int64_t row = cells.y > 1 || cells.z > 1 ? 128 : 256;
  const std::int64_t x = side(cells.x, std::min(row, 256 / (least_y * least_z)));
  const std::int64_t y = side(cells.y, 256 / (x * least_z));
  return {x, y, side(cells.z, std::min(256 / (x * y), limits.max_block.z))};
}

}  // namespace

void cover_cells(launch_plan& plan, extent cells) {
  if (plan.has_cells && plan.cells != cells) {
    throw usage_error(fmt::format(
        "the indexings of one launch must cover the same shape, but one is {} and another {}",
        in_full(plan.cells), in_full(cells)));
  }
  plan.cells = cells;
  plan.has_cells = true;
}

void launch_over_cells(const erased_kernel& kernel, const launch_plan& plan, void** arguments,
                       stream_view on) {
  const extent cells = plan.cells;
  if (cells.x < 0 || cells.y < 0 || cells.z < 0) {
    throw launch_error(fmt::format("cannot launch over the negative extent {}", in_full(cells)));
  }
  if (cells.x == 0 || cells.y == 0 || cells.z == 0) return;
  geometry shape = plan.shape;
  if (!plan.has_block) shape.block = block_for(cells);
  backend::require_device_accepts(shape);  // before dividing by the block's sides
  const extent needed = grid_covering(cells, shape.block);
  if (!plan.has_grid) shape.grid = needed;
  if (shape.grid.x < needed.x || shape.grid.y < needed.y || shape.grid.z < needed.z) {
    throw launch_error(fmt::format(
        "a grid of {} blocks of {} does not cover {} cells; leave the grid to the indexing",
        backend::to_string(shape.grid), backend::to_string(shape.block), in_full(cells)));
  }
  backend::launch(kernel, shape, arguments, on);
}

}  // namespace cuvette::detail
