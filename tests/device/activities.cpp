#include "device/activities.hpp"

#include <doctest/doctest.h>

using namespace cuvette::detail::backend;

namespace {

activity kernel_run(std::int64_t start, std::int64_t end, std::int64_t blocks = 1,
                    std::uint32_t stream = 0) {
  return {activity_kind::kernel, start, end, stream, blocks};
}

}  // namespace

TEST_CASE("a piece is what lies between the timer's marks, from its first start to its last end") {
  const std::vector<activities> pieces = split_into_pieces({{activity_kind::epilogue, 90, 95},
                                                            kernel_run(30, 40),
                                                            kernel_run(0, 5),  // of `prepare`
                                                            {activity_kind::prelude, 10, 15},
                                                            {activity_kind::transfer, 20, 70, 1},
                                                            {activity_kind::prelude, 100, 105},
                                                            {activity_kind::epilogue, 110, 115}});
  REQUIRE(pieces.size() == 2);
  CHECK(first_to_last_ns(pieces[0]) == 50);
  CHECK(pieces[1].empty());
}

TEST_CASE("kernels that may wait for each other are never run one at a time") {
  CHECK(shape_of({kernel_run(0, 9, 1 << 20)}) == work_shape::one_launch);
  CHECK(shape_of({kernel_run(0, 9), kernel_run(10, 19)}) == work_shape::several);
  CHECK(shape_of({kernel_run(0, 9, 4096), kernel_run(10, 19)}) == work_shape::heavy_chain);
  CHECK(shape_of({kernel_run(0, 9, 4096), kernel_run(5, 19)}) == work_shape::several);
  CHECK(shape_of({kernel_run(0, 9, 4096), kernel_run(10, 19, 1, 7)}) == work_shape::several);
  CHECK(shape_of({kernel_run(0, 9, 1 << 20), kernel_run(5, 19)}) == work_shape::opaque);
  CHECK(shape_of({}) == work_shape::opaque);
}

TEST_CASE("a chain has its gaps from concurrent tracing, and its heavy kernels from serial") {
  const activities concurrent{kernel_run(0, 12'000, 4096), kernel_run(13'000, 14'000)};
  const activities serial{kernel_run(0, 11'500, 4096), kernel_run(20'000, 23'000)};
  CHECK(chain_ns(concurrent, serial, 1500) == 12'000);
  CHECK(chain_ns(concurrent, {serial.front()}, 1500) == 14'000);
}
