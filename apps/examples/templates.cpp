// Calls a kernel template, which one .cu file defines, as a template.

#include "templates.hpp"

#include <vector>

#include "example.hpp"

template <class T>
bool try_axpy() {
  const cuvette::buffer<T> x(std::vector<T>(1000, 2));
  cuvette::buffer<T> y(std::vector<T>(1000, 1));
  axpy<T>(3, x, y);
  const auto result = y.template to<std::vector<T>>();
  std::printf("3 * 2 + 1 = %g, in %zu bytes\n", result.back(), sizeof(T));
  return result == std::vector<T>(1000, 7);
}

int main() {
  return run_example([] { return try_axpy<float>() && try_axpy<double>(); });
}
