#pragma once

#include <algorithm>
#include <chrono>

namespace cuvette::detail::base {

class stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// For timeouts: it leaves out the time for which this process was suspended, by Ctrl-Z or Slurm.
/// It takes a longer pause between two readings for that, so it must be read several times a
/// second.
class waking_stopwatch {
 public:
  double seconds() {
    constexpr double longest_lap_seconds = 0.25;
    seconds_ += std::min(lap_.seconds(), longest_lap_seconds);
    lap_ = {};
    return seconds_;
  }

 private:
  stopwatch lap_;
  double seconds_ = 0;
};

}  // namespace cuvette::detail::base
