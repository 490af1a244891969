#include "sweep/build/occupancy.hpp"

#include <doctest/doctest.h>

namespace cuvette::detail::sweep {

TEST_CASE("occupancy follows the scarcest resource") {
  const auto holds = [](int architecture, const base::block_needs& block, std::int64_t blocks,
                        const std::string& cause) {
    const residency fit = residency_on(architecture, block).value_or(residency{-1, 0, ""});
    return fit.blocks == blocks && fit.limited_by == cause;
  };
  CHECK(holds(90, {256, 32, 0}, 8, "threads"));
  CHECK(holds(90, {256, 33, 0}, 6, "registers"));
  CHECK(holds(90, {1024, 65, 0}, 0, "registers"));
  CHECK(holds(89, {32, 16, 0}, 24, "blocks"));
  CHECK(holds(75, {128, 16, 16384}, 4, "shared memory"));
  CHECK(holds(86, {128, 16, 20480}, 4, "shared memory"));
  CHECK_FALSE(residency_on(999, {256, 32, 0}));
}

}  // namespace cuvette::detail::sweep
