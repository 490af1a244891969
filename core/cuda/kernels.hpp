#pragma once

#include <cuvette/stream.hpp>

// The timers' own kernels.
namespace cuvette::detail::cuda {

/// Part of the name of the kernel that `launch_prelude` queues.
inline constexpr const char* prelude_name = "cuvette_timing_prelude";

/// Queues the kernel that precedes every timed launch. It evicts the L2 cache if `cold`. Either
/// way it keeps the GPU busy while the host queues what follows, and always ends by itself: a
/// kernel that waited for the host would deadlock on any hidden synchronization.
void launch_prelude(bool cold, stream_view on);

void launch_empty_kernel(stream_view on);

}  // namespace cuvette::detail::cuda
