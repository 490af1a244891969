// Each case has one fault, unless a second argument mends it. A comment names what is found on its
// line: CASE finds KIND.
#pragma once

#include <functional>
#include <map>
#include <string>

#define KERNEL(name) __global__ void name([[maybe_unused]] int* data, [[maybe_unused]] bool mended)

using test_case = std::function<void(int* data, bool mended)>;

/// The case gets 1,024 zeros.
inline void run_case(const std::map<std::string, test_case>& cases, int argc, char** argv) {
  int* data = nullptr;
  cudaMalloc(&data, 4096);
  cudaMemset(data, 0, 4096);
  cudaDeviceSynchronize();
  cases.at(argv[1])(data, argc > 2);
  cudaDeviceSynchronize();
}
