#pragma once

#include <cuvette/stream.hpp>

// The timers' own kernels.
namespace cuvette::detail::cuda {

/// Parts of the names of the kernels that `launch_prelude` and `launch_epilogue` queue.
inline constexpr const char* prelude_name = "cuvette_timing_prelude";
inline constexpr const char* epilogue_name = "cuvette_timing_epilogue";

/// Queues the kernel that precedes every timed launch. It evicts the L2 cache if `cold`. Either
/// way it keeps the GPU busy while the host queues what follows, and always ends by itself: a
/// kernel that waited for the host would deadlock on any hidden synchronization.
void launch_prelude(bool cold, stream_view on);

/// Marks the end of timed work among the device's records.
void launch_epilogue(stream_view on);

void launch_empty_kernel(stream_view on);

}  // namespace cuvette::detail::cuda
