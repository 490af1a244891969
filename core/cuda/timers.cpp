#include "cuda/timers.hpp"

#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "cuda/kernels.hpp"
#include "cuda/management.hpp"
#include "cuda/status.hpp"
#include "device/identity.hpp"
#include "device/target.hpp"

namespace cuvette::detail {
namespace {

bool lines_can_persist() {
  std::size_t reserved = 0;
  const cudaError_t status = cudaDeviceGetLimit(&reserved, cudaLimitPersistingL2CacheSize);
  cuda::ignore(status);  // older devices have no such limit, and no such lines
  return status == cudaSuccess && reserved > 0;
}

class gpu_timer final : public backend::timer {
 public:
  backend::timed_batch time(const std::vector<backend::timed_work>& batch,
                            const backend::timing_conditions& conditions) override {
    const base::stopwatch watch;
    std::vector<backend::timing> timings(batch.size());
    for (const bool single_kernel : {true, false}) {
      cuda::work_list part;
      for (const backend::timed_work& work : batch) {
        if (work.single_kernel == single_kernel) part.push_back(&work);
      }
      if (part.empty()) continue;
      std::optional<std::vector<double>> times;
      if (single_kernel && cupti_works_) {
        times = cuda::time_with_cupti(part, conditions);
        cupti_works_ = times.has_value();
      }
      const char* method = times ? "cupti" : cuda::event_method(single_kernel);
      if (!times) times = cuda::time_with_events(part, conditions);
      for (std::size_t i = 0; i < part.size(); ++i) {
        timings[part[i] - batch.data()] = {(*times)[i], method};
      }
    }
    return {std::move(timings), watch.seconds()};
  }

  std::vector<std::string> disturbances() const override {
    std::vector<std::string> found = cuda::disturbances(uuid_);
    if (wants_cupti_ && !cupti_works_) {
      found.emplace_back(
          "CUPTI is missing or taken, so events time the kernels, to about 1 µs; install it, or "
          "set CUVETTE_TIMER=events");
    }
    return found;
  }

 private:
  std::string uuid_ = backend::identify().device.uuid;
  bool wants_cupti_ = base::environment("CUVETTE_TIMER") != "events" &&
                      backend::current_target() == backend::target::gpu;
  bool cupti_works_ = wants_cupti_;
};

}  // namespace

void cuda::prepare(const backend::timed_work& work, const backend::timing_conditions& conditions) {
  const auto [cold, on] = conditions;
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

backend::timer& backend::device_timer() {
  static gpu_timer only;
  return only;
}

}  // namespace cuvette::detail
