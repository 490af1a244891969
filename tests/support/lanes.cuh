#pragma once

#include <cuvette/kernel.cuh>

#include "support/device.hpp"

template <auto Body>
__global__ void record_lanes(cuvette::span<long long> out) {
  out[threadIdx.x] = Body(static_cast<int>(threadIdx.x));
}

/// Runs the device function `Body(thread)` on one block, and checks it against `expected(thread)`.
template <auto Body, class Expected>
void check_threads(int threads, const Expected& expected) {
  cuvette::buffer<long long> out(threads);
  cuvette::make_kernel(record_lanes<Body>).block(threads)(out);
  const std::vector<long long> got = on_host(out);
  for (int t = 0; t < threads; ++t) {
    CAPTURE(t);
    CHECK(got[t] == static_cast<long long>(expected(t)));
  }
}
