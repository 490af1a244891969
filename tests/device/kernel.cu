#include <cuvette/for_each.cuh>

#include "support/device.hpp"

using cuvette::buffer;
using cuvette::launch_error;
using cuvette::make_kernel;
using cuvette::span;

__global__ void increment(span<int> values) { ++values[threadIdx.x]; }
extern void (*const add_one)(span<int>);
void (*const add_one)(span<int>) = increment;

struct pair_of_numbers {
  char small;
  double large;
};

__global__ void sum_twelve(double* total, char a, short b, int c, long d, float e, double f, bool g,
                           pair_of_numbers h, unsigned char i, float2 j, unsigned k) {
  *total =
      a + b + c + static_cast<double>(d) + e + f + (g ? 1 : 0) + h.small + h.large + i + j.y + k;
}

__global__ void reverse_through_shared(span<int> values) {
  extern __shared__ int staged[];
  for (std::size_t i = threadIdx.x; i < values.size(); i += blockDim.x) staged[i] = values[i];
  __syncthreads();
  for (std::size_t i = threadIdx.x; i < values.size(); i += blockDim.x) {
    values[i] = staged[values.size() - 1 - i];
  }
}

__global__ void __launch_bounds__(64) bounded() {}

struct ramp {
  span<int> out;
  int slope;

  __device__ void write(std::int64_t x, std::int64_t y, std::int64_t z) {
    out[(z * 5 + y) * 300 + x] += slope * static_cast<int>(x + y + z);
  }
};

TEST_CASE("arguments of any number and alignment arrive, given at once or bound one by one") {
  if (!has_device()) return;
  buffer<double> total(1);
  const auto kernel = make_kernel(sum_twelve);
  kernel(total, 1, 2, 3, 4, 5.0F, 6.0, true, pair_of_numbers{7, 8}, 9, float2{0, 10}, 11);
  CHECK(on_host(total)[0] == 67);

  const cuvette::stream stream;
  const auto bound = kernel.add_param(total).add_param(1).add_param(1).add_param(1).add_param(1);
  for (const float e : {1.0F, 2.0F}) {
    bound(stream, e, 0.0, false, pair_of_numbers{}, 0, float2{}, 0);
    CHECK(total.to<std::vector<double>>(stream)[0] == 4 + e);
  }
}

TEST_CASE("more than 48 KiB of shared memory needs no further step") {
  if (!has_device()) return;
  std::vector<int> numbers(15'000);
  numbers.front() = 7;
  buffer<int> values(numbers);
  make_kernel(reverse_through_shared).block(128).shared_bytes(values.size() * sizeof(int))(values);
  CHECK(on_host(values).back() == 7);
}

TEST_CASE("a geometry beyond the device is refused with its limit, and the device stays usable") {
  if (!has_device()) return;
  const auto refusal = [](const cuvette::geometry& shape) {
    return thrown<launch_error>([&] { cuvette::launch(bounded, shape); });
  };
  check_mentions(refusal({.block = 2048}), "limit of 1024 threads");
  check_mentions(refusal({.block = {1, 1, 65}}), "64 along z");
  check_mentions(refusal({.grid = {1, 65536}}), "65535 along y");
  check_mentions(refusal({.grid = 1L << 32}), "4294967296");
  check_mentions(refusal({.grid = 0}), "empty");
  check_mentions(refusal({.shared_bytes = 1 << 20}), "shared memory");
  check_mentions(refusal({.block = 128}), "limit of 64");
  CHECK(refusal({.block = 64}) == "nothing was thrown");
  cuvette::synchronize();
}

TEST_CASE("a method runs once for each point of an extent that no block divides") {
  if (!has_device()) return;
  buffer<int> out(std::size_t{300} * 5 * 3);
  cuvette::for_each<&ramp::write>({300, 5, 3}, {}, ramp{out.view(), 2});
  cuvette::for_each<&ramp::write>({300, 0, 3}, {}, ramp{out.view(), 2});
  std::vector<int> expected(out.size());
  for (int i = 0; i < 300 * 5 * 3; ++i) expected[i] = 2 * (i % 300 + i / 300 % 5 + i / 1500);
  CHECK(on_host(out) == expected);
}

TEST_CASE("a buffer starts as zeros, moves, may be empty, and refuses what cannot be") {
  if (!has_device()) return;
  buffer<int> first(3);
  const int* address = first.data();
  const buffer<int> second = std::move(first);
  CHECK(second.data() == address);
  CHECK(on_host(second) == std::vector(3, 0));
  CHECK(on_host(buffer<int>(0)).empty());
  check_mentions(thrown<launch_error>([] { return buffer<double>(SIZE_MAX / 4); }), "do not fit");
  check_mentions(thrown<cuvette::usage_error>([&] { second.copy_to(std::vector<int>(4)); }),
                 "3 elements into 4");
}
