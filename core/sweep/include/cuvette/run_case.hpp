#pragma once

#include <cuvette/status.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace cuvette {

struct case_options {
  std::string experiment;
  std::string variant = "baseline";
  std::vector<std::string> axes{};  ///< as after `-a`, one value each: {"n=1001"}
  bool on_gpu = false;              ///< else on the CPU, with the kernel sanitizer
  std::uint64_t seed = 1;
};

struct case_result {
  cuvette::status status;
  std::string message;

  bool ok() const { return status == cuvette::status::ok; }
};

/// Verifies one case in a worker process, without timing it. Throws `usage_error` unless the
/// options name exactly one case.
case_result run_case(const case_options& options);

bool gpu_available();

}  // namespace cuvette
