#include <cuvette/kernel.cuh>

#if CUVETTE_GPU

#include <thrust/reverse.h>

#include <cuvette/thrust.cuh>

#include "support/device.hpp"

extern void (*const add_one)(cuvette::span<int>);

TEST_CASE("buffers and Thrust's vectors convert both ways, as views or as copies") {
  if (!has_device()) return;
  cuvette::buffer<int> ours(std::vector{1, 2, 3});
  thrust::reverse(cuvette::thrust_begin(ours), cuvette::thrust_end(ours));
  CHECK(on_host(ours) == std::vector{3, 2, 1});

  thrust::device_vector<int> theirs = cuvette::to_device_vector(ours);
  CHECK(cuvette::view(theirs).data() == thrust::raw_pointer_cast(theirs.data()));
  cuvette::launch(add_one, {.block = 3}, cuvette::view(theirs));
  CHECK(on_host(cuvette::buffer<int>(cuvette::view(theirs))) == std::vector{4, 3, 2});
  CHECK(on_host(ours) == std::vector{3, 2, 1});
}

#endif
