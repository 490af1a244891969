#pragma once

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <cstdio>

/// The `main` of every example: 0 if `example` returns true, and 77, for "skipped", with no device.
inline int run_example(bool (*example)()) {
  try {
    std::printf("on %s\n", cuvette::device().name);
  } catch (const cuvette::device_error& cause) {
    std::printf("skipped: %s\n", cause.what());
    return 77;
  }
  try {
    return example() ? 0 : 1;
  } catch (const std::exception& cause) {
    std::printf("failed: %s\n", cause.what());
    return 1;
  }
}
