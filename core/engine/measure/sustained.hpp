#pragma once

#include "device/timer.hpp"

namespace cuvette::detail::engine {

struct settled_load {
  backend::timed_work work;  ///< the same, with enough launches before it to keep the load up
  std::size_t samples = 0;   ///< of that work, to span the swings of a power limit
  std::optional<double> watts{};
  bool settled = false;
};

/// Launches `work` back to back until the clock's mean over one `window_seconds` is that over the
/// last, or gives up. `announce` hears of each window.
settled_load settle(const backend::timed_work& work, const backend::timer& timer,
                    function_ref<void()> announce, double window_seconds = 1);

}  // namespace cuvette::detail::engine
