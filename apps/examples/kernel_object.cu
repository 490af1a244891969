#include "kernel_object.hpp"

#include <cuvette/kernel.cuh>

__global__ void multiply(cuvette::span<float> x, float factor) {
  const std::size_t i = cuvette::thread_index();
  if (i < x.size()) x[i] *= factor;
}

scale_kernel* scale() { return multiply; }
