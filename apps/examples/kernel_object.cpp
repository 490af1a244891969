// Launches a kernel from a file that g++ compiles, with its arguments checked at compile time.

#include "kernel_object.hpp"

#include <cuvette/buffer.hpp>
#include <cuvette/kernel.hpp>

#include <vector>

#include "example.hpp"

int main() {
  return run_example([] {
    cuvette::buffer<float> x(std::vector<float>(1000, 1));
    const cuvette::stream stream;

    auto kernel = cuvette::make_kernel(scale()).grid(cuvette::ceil_div(x.size(), 256)).block(256);
    kernel(stream, x, 3.0F);

    const auto doubling = kernel.add_param(x).add_param(2.0F);
    for (int i = 0; i < 4; ++i) doubling(stream);

    const auto result = x.to<std::vector<float>>(stream);
    std::printf("1 * 3 * 2^4 = %g\n", result.back());
    return result == std::vector<float>(1000, 48);
  });
}
