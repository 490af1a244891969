#include "templates.hpp"

#include <cuvette/kernel.cuh>

template <class T>
__global__ void add_multiple(T a, cuvette::span<const T> x, cuvette::span<T> y) {
  const std::size_t i = cuvette::thread_index();
  if (i < y.size()) y[i] += a * x[i];
}

decltype(axpy_kernel) axpy_kernel([]<class T>(cuvette::types<T>) { return add_multiple<T>; });
