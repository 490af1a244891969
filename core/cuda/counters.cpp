#include "cuda/counters.hpp"

#include <cuvette/error.hpp>

#ifdef CUVETTE_RANGE_PROFILER

#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include "cuda/range_profiler.hpp"
#include "cuda/status.hpp"
#include "cuda/timers.hpp"
#include "metrics/cupti_library.hpp"

namespace cuvette::detail::cuda {
namespace {

CUcontext current_context() {
  auto* const ask =
      base::shared_library{"libcuda.so.1"}.find<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  if (ask == nullptr || ask(&context) != CUDA_SUCCESS || context == nullptr)
    throw error("the driver does not tell its current context");
  return context;
}

metrics::image available_counters(CUcontext context) {
  auto query = metrics::sized<CUpti_Profiler_GetCounterAvailability_Params>(
      CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE);
  query.ctx = context;
  metrics::call_cupti("cuptiProfilerGetCounterAvailability", &query);  // gives the size
  metrics::image bytes(query.counterAvailabilityImageSize);
  query.pCounterAvailabilityImage = bytes.data();
  metrics::call_cupti("cuptiProfilerGetCounterAvailability", &query);
  return bytes;
}

class cupti_counters final : public backend::counter_reader {
 public:
  cupti_counters() {
    auto start = metrics::sized<CUpti_Profiler_Initialize_Params>(
        CUpti_Profiler_Initialize_Params_STRUCT_SIZE);
    metrics::call_cupti("cuptiProfilerInitialize", &start);
  }

  std::string chip_name() const override {
    int index = 0;
    check(cudaGetDevice(&index));
    auto query = metrics::sized<CUpti_Device_GetChipName_Params>(
        CUpti_Device_GetChipName_Params_STRUCT_SIZE);
    query.deviceIndex = index;
    metrics::call_cupti("cuptiDeviceGetChipName", &query);
    return query.pChipName;
  }

  std::vector<double> read(const std::vector<std::string>& names, const backend::timed_work& work,
                           const backend::timing_conditions& conditions) override {
    if (!schedule_ || schedule_->names != names) schedule_ = make_schedule(names);
    const bool is_one_kernel = work.shape == backend::work_shape::kernel;
    range_profiler profiler(current_context(), names, schedule_->configuration,
                            is_one_kernel ? range_kind::kernel : range_kind::all_work);
    const auto launch = [&] {
      perform(work, conditions.on);
      synchronize();  // of all streams
    };
    // CUPTI waits for ever for a kernel that a host variant has stopped launching.
    constexpr int most_passes = 10'000;
    for (int pass = 0; pass < most_passes; ++pass) {
      prepare(work, conditions);
      synchronize();
      if (profiler.count_pass(launch)) return schedule_->chip.evaluate(profiler.collect(), names);
    }
    throw error("CUPTI saw no launch to count");
  }

 private:
  /// It takes a tenth of a second to make, and serves all cases.
  struct schedule {
    std::vector<std::string> names;
    metrics::chip chip;
    metrics::image configuration;
  };

  schedule make_schedule(const std::vector<std::string>& names) const {
    metrics::chip chip(chip_name(), available_counters(current_context()));
    chip.add(names);
    metrics::image configuration = chip.configuration();
    return {names, std::move(chip), std::move(configuration)};
  }

  std::optional<schedule> schedule_;
};

}  // namespace

backend::counter_reader& device_counters() {
  static auto* const only = new cupti_counters;  // never destroyed: CUPTI may be gone by then
  return *only;
}

}  // namespace cuvette::detail::cuda

#else

cuvette::detail::backend::counter_reader& cuvette::detail::cuda::device_counters() {
  throw error("they need the CUPTI of CUDA 12.6 or later, and Cuvette was built without");
}

#endif
