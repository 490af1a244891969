#pragma once

#include "base/stopwatch.hpp"
#include "device/timer.hpp"

namespace cuvette::detail::backend {

/// For an emulated device, whose work is done when it is queued.
class host_timer final : public timer {
 public:
  timed_batch time(const std::vector<timed_work>& batch,
                   const timing_conditions& /*conditions*/) override {
    const base::stopwatch whole;
    std::vector<timing> timings;
    for (const timed_work& work : batch) {
      if (work.before) work.before();
      const base::stopwatch watch;
      if (work.launch) work.launch();
      timings.push_back({watch.seconds() * 1e9, "host clock"});
    }
    return {std::move(timings), whole.seconds()};
  }
};

}  // namespace cuvette::detail::backend
