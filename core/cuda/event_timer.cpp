#include <cuda.h>

#include <cuvette/error.hpp>

#include "base/text.hpp"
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

template <class Function>
Function* driver_function(const char* name) {
  constexpr unsigned version = 12050;  // the first with events that span a context
  void* function = nullptr;
  ignore(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault));
  return reinterpret_cast<Function*>(function);
}

/// Orders all streams of the context against one of them, without making the host wait.
class stream_fence {
 public:
  /// No stream starts later work before `event`.
  void hold_until(cudaEvent_t event) const { require(wait_(context(), event)); }

  /// `on` waits for what any stream has been given so far.
  void join_into(stream_view on, cudaEvent_t event) const {
    require(record_(context(), event));
    check(cudaStreamWaitEvent(on, event));
  }

 private:
  CUcontext context() const {
    if (current_ == nullptr || wait_ == nullptr || record_ == nullptr) {
      throw error("timing a host variant needs a driver for CUDA 12.5 or later");
    }
    CUcontext found = nullptr;
    require(current_(&found));
    return found;
  }

  // The driver and the runtime number their errors alike.
  static void require(CUresult status) { check(static_cast<cudaError_t>(status)); }

  using with_event = CUresult(CUcontext, CUevent);
  CUresult (*current_)(CUcontext*) = driver_function<CUresult(CUcontext*)>("cuCtxGetCurrent");
  with_event* wait_ = driver_function<with_event>("cuCtxWaitEvent");
  with_event* record_ = driver_function<with_event>("cuCtxRecordEvent");
};

}  // namespace

std::vector<double> time_with_events(const work_list& batch,
                                     const backend::timing_conditions& conditions) {
  const stream_view on = conditions.on;
  static const stream_fence all_streams;
  cudaEvent_t joined = pooled_event(2 * batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const backend::timed_work& work = *batch[i];
    prepare(work, conditions);
    check(cudaEventRecord(pooled_event(2 * i), on));
    // Work on a side stream could otherwise start before the first event, or end after the second.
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
