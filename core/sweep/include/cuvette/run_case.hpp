#pragma once

#include <cuvette/status.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace cuvette {

struct case_options {
  std::string experiment;  ///< the name of a built-in one, or the path of a .cu file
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

namespace detail {

// `header` is this file's path, which leads to the workers wherever Cuvette has been moved.
case_result run_case(const case_options& options, const char* header);
bool gpu_available(const char* header);

}  // namespace detail

/// Verifies one case in a worker process, without timing it. Throws `usage_error` unless the
/// options name exactly one case.
inline case_result run_case(const case_options& options) {
  return detail::run_case(options, __FILE__);
}

inline bool gpu_available() { return detail::gpu_available(__FILE__); }

}  // namespace cuvette
