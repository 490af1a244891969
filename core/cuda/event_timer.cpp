#include "cuda/status.hpp"
#include "cuda/streams.hpp"
#include "cuda/timers.hpp"

namespace cuvette::detail::cuda {

timings time_with_events(const work_list& batch, const backend::timing_conditions& conditions) {
  constexpr double scatter_ns = 1000;  // the floor hops by about as much
  const stream_view on = conditions.on;
  cudaEvent_t start = pooled_event(0);
  cudaEvent_t end = pooled_event(1);
  timings found;
  for (const backend::timed_work* work : batch) {
    const bool own_kernel = work->shape == backend::work_shape::kernel;
    const char* method = own_kernel || streams_are_ordered_on_device() ? "events" : "synchronized";
    prepare(*work, conditions);
    if (own_kernel) {
      check(cudaEventRecord(start, on));
      perform(*work, on);
      check(cudaEventRecord(end, on));
    } else {
      hold_other_streams(on, start);
      perform(*work, on);
      join_other_streams(on, end);
    }
    synchronize();
    found.push_back({elapsed_ns(start, end), method, scatter_ns});
  }
  return found;
}

}  // namespace cuvette::detail::cuda
