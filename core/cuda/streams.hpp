#pragma once

#include <cuvette/stream.hpp>

#include <cuda_runtime_api.h>

// Events, and the order between the timers' stream and all others. Work on a side stream could
// otherwise start before a first event, or end after a second.
namespace cuvette::detail::cuda {

cudaEvent_t pooled_event(std::size_t index);

double elapsed_ns(cudaEvent_t from, cudaEvent_t to);

/// Records `event` on `on`. No stream starts later work before it.
void hold_other_streams(stream_view on, cudaEvent_t event);

/// Records `event` on `on`, after what any stream has been given so far.
void join_other_streams(stream_view on, cudaEvent_t event);

/// Drivers from CUDA 12.5 on do both on the device. With an older one the host waits, which adds
/// some microseconds to the floor and to the time alike.
bool streams_are_ordered_on_device();

}  // namespace cuvette::detail::cuda
