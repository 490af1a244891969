#include "cuda/streams.hpp"

#include <vector>

#include "base/process.hpp"
#include "base/shared_library.hpp"
#include "cuda/status.hpp"

namespace cuvette::detail::cuda {
namespace {

void destroy_event(cudaEvent_t event) noexcept { ignore(cudaEventDestroy(event)); }

/// Taken from the driver by name, since older toolkits do not declare them. It numbers its errors
/// as the runtime does.
struct context_calls {
  using with_event = cudaError_t(void* context, cudaEvent_t event);

  static const context_calls& instance() {
    static const context_calls only;
    return only;
  }

  void* context() const {
    void* found = nullptr;
    check(current(&found));
    return found;
  }

  base::shared_library driver{"libcuda.so.1"};
  cudaError_t (*current)(void**) = driver.find<cudaError_t(void**)>("cuCtxGetCurrent");
  with_event* wait = driver.find<with_event>("cuCtxWaitEvent");
  with_event* record = driver.find<with_event>("cuCtxRecordEvent");
  bool usable = current != nullptr && wait != nullptr && record != nullptr &&
                base::environment("CUVETTE_TIMER") != "synchronized";
};

}  // namespace

cudaEvent_t pooled_event(std::size_t index) {
  static std::vector<handle<cudaEvent_t, destroy_event>> pool;
  while (pool.size() <= index) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    pool.emplace_back(event);
  }
  return pool[index].get();
}

double elapsed_ns(cudaEvent_t from, cudaEvent_t to) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, from, to));
  return milliseconds * 1e6;
}

bool streams_are_ordered_on_device() { return context_calls::instance().usable; }

void hold_other_streams(stream_view on, cudaEvent_t event) {
  const context_calls& calls = context_calls::instance();
  check(cudaEventRecord(event, on));
  check(calls.usable ? calls.wait(calls.context(), event) : cudaEventSynchronize(event));
}

void join_other_streams(stream_view on, cudaEvent_t event) {
  const context_calls& calls = context_calls::instance();
  if (calls.usable) {
    check(calls.record(calls.context(), event));
    check(cudaStreamWaitEvent(on, event));
  } else {
    check(cudaDeviceSynchronize());
  }
  check(cudaEventRecord(event, on));
}

}  // namespace cuvette::detail::cuda
