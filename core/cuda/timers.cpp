#include "cuda/timers.hpp"

#include <map>

#include "base/process.hpp"
#include "base/stopwatch.hpp"
#include "cuda/counters.hpp"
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
  backend::work_shape survey(const backend::timed_work& work,
                             const backend::timing_conditions& conditions) override {
    return cupti_works_ ? cuda::survey_with_cupti(work, conditions) : backend::work_shape::opaque;
  }

  backend::timed_batch time(const std::vector<backend::timed_work>& batch,
                            const backend::timing_conditions& conditions) override {
    const base::stopwatch watch;
    std::map<backend::work_shape, cuda::work_list> parts;
    for (const backend::timed_work& work : batch) {
      // A library's one kernel is traced as any other, and so keeps its turn among them. In a part
      // of its own it would always run last and back to back, where a power limit bites hardest.
      const bool is_kernel = work.shape == backend::work_shape::one_launch;
      parts[is_kernel ? backend::work_shape::kernel : work.shape].push_back(&work);
    }
    cuda::timings timings(batch.size());
    for (const auto& [shape, part] : parts) {
      std::optional<cuda::timings> found;
      if (cupti_works_ && shape != backend::work_shape::opaque) {
        found = cuda::time_with_cupti(part, conditions);
        cupti_works_ = found.has_value();
      }
      if (!found) found = cuda::time_with_events(part, conditions);
      for (std::size_t i = 0; i < part.size(); ++i) timings[part[i] - batch.data()] = (*found)[i];
    }
    return {std::move(timings), watch.seconds()};
  }

  std::optional<double> clock_ghz() const override { return card_.clock_ghz(); }

  std::optional<double> watts_during(function_ref<void()> load) const override {
    return card_.watts_during(load);
  }

  std::vector<std::string> disturbances(bool expects_power_limit) const override {
    std::vector<std::string> found = card_.disturbances(expects_power_limit);
    if (wants_cupti_ && !cupti_works_) {
      found.emplace_back(
          "CUPTI is missing or taken, so events time the kernels, to about 1 µs; install it, or "
          "set CUVETTE_TIMER=events");
    }
    return found;
  }

  backend::counter_reader& counters() override { return cuda::device_counters(); }

 private:
  cuda::managed_card card_{backend::identify().device.uuid};
  bool wants_cupti_ = base::environment("CUVETTE_TIMER") != "events" &&
                      backend::current_target() == backend::target::gpu;
  bool cupti_works_ = wants_cupti_;
};

}  // namespace

void cuda::prepare(const backend::timed_work& work, const backend::timing_conditions& conditions) {
  const auto [cold, on] = conditions;
  if (work.before) work.before();
  // Nothing is queued ahead. Launches that wait in the queue start up to 1 µs later than others,
  // by an amount that depends on the queue's length.
  synchronize();
  if (cold && lines_can_persist()) check(cudaCtxResetPersistingL2Cache());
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
