#pragma once

#include <cuvette/stream.hpp>

#include <functional>
#include <string>
#include <vector>

namespace cuvette::detail::backend {

struct timed_work {
  std::function<void()> before;  ///< untimed
  std::function<void()> launch;  ///< if empty, an empty kernel, which shows the timer's floor
  bool single_kernel = true;     ///< else it may do anything, on any stream
};

struct timing_conditions {
  bool cold_cache = true;
  stream_view on{};
};

struct timing {
  double nanoseconds = 0;   ///< floor included
  const char* method = "";  ///< "cupti", "events", …: another takes over when one fails
};

struct timed_batch {
  std::vector<timing> timings;  ///< in the order of the work
  double seconds = 0;           ///< of the whole call, flushes and waiting included
};

class timer {
 public:
  timer() = default;
  timer(const timer&) = delete;
  timer& operator=(const timer&) = delete;
  virtual ~timer() = default;

  virtual timed_batch time(const std::vector<timed_work>& batch,
                           const timing_conditions& conditions) = 0;

  /// What spoils its measurements at this moment, each with advice.
  virtual std::vector<std::string> disturbances() const { return {}; }
};

}  // namespace cuvette::detail::backend
