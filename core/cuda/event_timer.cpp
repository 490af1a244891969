#include "base/process.hpp"
#include "base/shared_library.hpp"
#include "cuda/status.hpp"
#include "cuda/timers.hpp"

namespace cuvette::detail::cuda {
namespace {

void destroy_event(cudaEvent_t event) noexcept { ignore(cudaEventDestroy(event)); }

cudaEvent_t pooled_event(std::size_t index) {
  static std::vector<handle<cudaEvent_t, destroy_event>> pool;
  while (pool.size() <= index) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    pool.emplace_back(event);
  }
  return pool[index].get();
}

/// Orders all streams of the context against one of them. Work on a side stream could otherwise
/// start before a first event, or end after a second.
///
/// Drivers from CUDA 12.5 on do that on the device. With an older one the host waits, which adds
/// some microseconds to the floor and to the time alike.
class stream_fence {
 public:
  static const stream_fence& instance() {
    static const stream_fence only;
    return only;
  }

  bool on_device() const { return on_device_; }

  /// No stream starts later work before `event`.
  void hold_until(cudaEvent_t event) const {
    check(on_device_ ? wait_(context(), event) : cudaEventSynchronize(event));
  }

  /// `on` waits for what any stream has been given so far.
  void join_into(stream_view on, cudaEvent_t event) const {
    if (on_device_) {
      check(record_(context(), event));
      check(cudaStreamWaitEvent(on, event));
    } else {
      check(cudaDeviceSynchronize());
    }
  }

 private:
  void* context() const {
    void* found = nullptr;
    check(current_(&found));
    return found;
  }

  // Taken from the driver by name, since older toolkits do not declare them. It numbers its errors
  // as the runtime does.
  using with_event = cudaError_t(void* context, cudaEvent_t event);
  base::shared_library driver_{"libcuda.so.1"};
  cudaError_t (*current_)(void**) = driver_.find<cudaError_t(void**)>("cuCtxGetCurrent");
  with_event* wait_ = driver_.find<with_event>("cuCtxWaitEvent");
  with_event* record_ = driver_.find<with_event>("cuCtxRecordEvent");
  bool on_device_ = current_ != nullptr && wait_ != nullptr && record_ != nullptr &&
                    base::environment("CUVETTE_TIMER") != "synchronized";
};

}  // namespace

const char* event_method(bool single_kernel) {
  return single_kernel || stream_fence::instance().on_device() ? "events" : "synchronized";
}

std::vector<double> time_with_events(const work_list& batch,
                                     const backend::timing_conditions& conditions) {
  const stream_view on = conditions.on;
  const stream_fence& all_streams = stream_fence::instance();
  cudaEvent_t joined = pooled_event(2 * batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const backend::timed_work& work = *batch[i];
    prepare(work, conditions);
    check(cudaEventRecord(pooled_event(2 * i), on));
    if (!work.single_kernel) all_streams.hold_until(pooled_event(2 * i));
    perform(work, on);
    if (!work.single_kernel) all_streams.join_into(on, joined);
    check(cudaEventRecord(pooled_event(2 * i + 1), on));
  }
  synchronize();

  std::vector<double> nanoseconds;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, pooled_event(2 * i), pooled_event(2 * i + 1)));
    nanoseconds.push_back(milliseconds * 1e6);
  }
  return nanoseconds;
}

}  // namespace cuvette::detail::cuda
