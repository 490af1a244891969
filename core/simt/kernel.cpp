#include "simt/kernel.hpp"

#include "base/text.hpp"

namespace cuvette::detail::simt {
namespace {

std::string coordinates(std::int64_t index, extent size) {
  const std::int64_t x = index % size.x;
  const std::int64_t y = index / size.x % size.y;
  if (size.z > 1) return fmt::format("({}, {}, {})", x, y, index / size.x / size.y);
  return size.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

}  // namespace

std::string name_thread(const geometry& shape, std::int64_t block, int thread) {
  return fmt::format("thread {} of block {}", coordinates(thread, shape.block),
                     coordinates(block, shape.grid));
}

}  // namespace cuvette::detail::simt
