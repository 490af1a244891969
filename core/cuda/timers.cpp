#include "cuda/timers.hpp"

#include "base/process.hpp"
#include "cuda/kernels.hpp"
#include "cuda/status.hpp"

namespace cuvette::detail {
namespace {

bool& cupti_works() {
  static bool works = environment("CUVETTE_TIMER") != "events" && !backend::accesses_are_checked();
  return works;
}

bool lines_can_persist() {
  std::size_t reserved = 0;
  const cudaError_t status = cudaDeviceGetLimit(&reserved, cudaLimitPersistingL2CacheSize);
  cuda::ignore(status);  // older devices have no such limit, and no such lines
  return status == cudaSuccess && reserved > 0;
}

}  // namespace

void cuda::prepare(const backend::timed_work& work, bool cold, stream_view on) {
  if (work.before) work.before();
  const bool demote_lines = cold && lines_can_persist();
  // With launches queued ahead, the time that a host variant spends on the host would be hidden.
  if (demote_lines || !work.single_kernel) synchronize();
  if (demote_lines) check(cudaCtxResetPersistingL2Cache());
  launch_prelude(cold, on);
}

void cuda::perform(const backend::timed_work& work, stream_view on) {
  if (work.launch) {
    work.launch();
  } else {
    launch_empty_kernel(on);
  }
}

const char* backend::timer_name(bool single_kernel) {
  return single_kernel && cupti_works() ? "cupti" : "events";
}

std::vector<double> backend::time(const std::vector<timed_work>& batch, bool cold_cache,
                                  stream_view on) {
  std::vector<double> nanoseconds(batch.size());
  for (const bool single_kernel : {true, false}) {
    cuda::work_list part;
    for (const timed_work& work : batch) {
      if (work.single_kernel == single_kernel) part.push_back(&work);
    }
    if (part.empty()) continue;
    std::optional<std::vector<double>> times;
    if (single_kernel && cupti_works()) {
      times = cuda::time_with_cupti(part, cold_cache, on);
      cupti_works() = times.has_value();
    }
    if (!times) times = cuda::time_with_events(part, cold_cache, on);
    for (std::size_t i = 0; i < part.size(); ++i) nanoseconds[part[i] - batch.data()] = (*times)[i];
  }
  return nanoseconds;
}

}  // namespace cuvette::detail
