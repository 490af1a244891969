#pragma once

#include <filesystem>

#include "results/record.hpp"

// The kinds of findings, and their places.
namespace cuvette::detail::results {

enum class finding_kind : std::uint8_t {
  data_race,
  out_of_bounds,
  illegal_address,
  misaligned_access,
  uninitialized_read,
  divergent_barrier,
  divergent_warp,
  wrong_warp_mask,
  failed_assertion,
  wrong_result,
  launch_error,
  crash,
  timeout,
  compile_error,
  same_value_race,
  stream_race,
  host_race,
  host_access,
  absent_lane,
  deadlock,
  index_overflow,
  missing_proxy_fence,
  mbarrier_misuse,
  accumulator_in_flight,
  block_not_running,
  bad_tensor_map
};

inline const char* to_string(finding_kind kind) {
  constexpr std::array names{"data race",
                             "out-of-bounds access",
                             "illegal address",
                             "misaligned access",
                             "uninitialized read",
                             "divergent barrier",
                             "divergent warp",
                             "wrong warp mask",
                             "failed assertion",
                             "wrong result",
                             "launch error",
                             "crash",
                             "timeout",
                             "compile error",
                             "same-value race",
                             "race between streams",
                             "race with the host",
                             "host access to device memory",
                             "shuffle from an absent lane",
                             "deadlock",
                             "index overflow",
                             "missing proxy fence",
                             "mbarrier misuse",
                             "accumulator in flight",
                             "block not running",
                             "bad tensor map"};
  return names.at(static_cast<std::size_t>(kind));
}

/// For a failure of which nothing more is known.
constexpr finding_kind kind_of_failure(status state) {
  return state == status::wrong          ? finding_kind::wrong_result
         : state == status::launch_error ? finding_kind::launch_error
         : state == status::timeout      ? finding_kind::timeout
                                         : finding_kind::crash;
}

/// From the working folder if the file lies within that, and else absolute.
inline std::string usable_path(const std::string& file) {
  std::error_code unknown;
  const std::string whole = std::filesystem::weakly_canonical(file, unknown);
  if (unknown) return file;
  const std::string within = std::filesystem::proximate(whole, unknown);
  return unknown || within.starts_with("../") ? whole : within;
}

struct source_place {
  std::string file{};     ///< without a line, what is known instead, such as an address
  std::int64_t line = 0;  ///< from 1

  /// For a line that is likely to lie in a wrapper: the calls that led there, from the innermost.
  std::vector<source_place> callers{};

  /// From a path as a compiler recorded it.
  static source_place in(const std::string& file, std::int64_t line) {
    return {usable_path(file), line};
  }

  /// "kernels/scan.cu:41", or "kernels/ptx.cuh:7 (from scan.cu:41)".
  std::string text() const {
    std::string chain;
    const std::string folder = file.substr(0, file.rfind('/') + 1);
    for (const source_place& each : callers) {
      chain += chain.empty() ? " (from " : ", ";
      chain += each.text().substr(each.file.starts_with(folder) ? folder.size() : 0);
    }
    return (line > 0 ? file + ':' + std::to_string(line) : file) +
           (chain.empty() ? "" : chain + ')');
  }
};

inline finding finding_at(finding_kind kind, const source_place& place = {}) {
  return {to_string(kind), place.line > 0 ? place.file : "", place.line};
}

}  // namespace cuvette::detail::results
