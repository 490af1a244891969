#include "engine/measure/sustained.hpp"

#include <cuvette/device.hpp>

#include <algorithm>
#include <cmath>

#include "base/stopwatch.hpp"

namespace cuvette::detail::engine {
namespace {

// At its power limit, an H100's clock swings by a tenth about once a second.
constexpr int most_windows = 8;
constexpr double steady_share = 0.015;

// The flush and the wait before a sample rest the GPU for a hundredth of such a burst.
constexpr double bursts_a_window = 100;

void launch_burst(const backend::timed_work& work, std::size_t launches) {
  for (std::size_t i = 0; i < launches; ++i) {
    work.before();
    work.launch();
  }
}

}  // namespace

settled_load settle(const backend::timed_work& work, const backend::timer& timer,
                    function_ref<void()> announce, double window_seconds) {
  const double burst_seconds = window_seconds / bursts_a_window;
  settled_load load{work};
  std::size_t burst = 1;
  double launch_seconds = 0;
  double last_clock = -1;
  for (int window = 0; window < most_windows && !load.settled; ++window) {
    announce();
    double clock_sum = 0;
    double bursts = 0;
    load.watts = timer.watts_during([&] {
      for (const base::stopwatch whole; whole.seconds() < window_seconds; ++bursts) {
        const base::stopwatch watch;
        launch_burst(work, burst);
        synchronize();
        launch_seconds = watch.seconds() / static_cast<double>(burst);
        burst = static_cast<std::size_t>(std::ceil(burst_seconds / launch_seconds));
        clock_sum += timer.clock_ghz().value_or(0);  // without a clock, two windows must do
      }
    });
    const double clock = clock_sum / bursts;
    load.settled = std::fabs(clock - last_clock) <= steady_share * clock;
    last_clock = clock;
  }
  load.work.before = [work, burst] {
    launch_burst(work, burst - 1);
    work.before();
  };
  const double sample_seconds = std::max(burst_seconds, launch_seconds);
  load.samples = static_cast<std::size_t>(std::max(2 * window_seconds / sample_seconds, 8.0));
  return load;
}

}  // namespace cuvette::detail::engine
