#include "cuda/timers.hpp"

#ifdef CUVETTE_CUPTI_FOLDER

#include <cupti_activity.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "cuda/kernels.hpp"

namespace cuvette::detail::cuda {
namespace {

// Not CONCURRENT_KERNEL, which instruments every block and so slows kernels with many short ones.
constexpr CUpti_ActivityKind activity = CUPTI_ACTIVITY_KIND_KERNEL;

// Later versions of the record only add to its end.
using kernel_record = CUpti_ActivityKernel9;

struct kernel_run {
  std::uint64_t start;
  std::uint64_t end;
  bool prelude;
};

class cupti {
 public:
  /// Never destroyed: CUPTI's thread may deliver records while the process exits.
  static cupti& instance() {
    static auto* const only = new cupti;
    return *only;
  }

  bool start() { return usable_ && enable_(activity) == CUPTI_SUCCESS; }

  /// The kernels that ran since `start`, in order. The device must be idle.
  std::vector<kernel_run> stop() {
    const bool complete = flush_(0) == CUPTI_SUCCESS;
    usable_ = disable_(activity) == CUPTI_SUCCESS && complete;
    const std::scoped_lock locked(lock_);
    std::ranges::sort(runs_, {}, &kernel_run::start);
    return std::exchange(runs_, {});
  }

 private:
  static constexpr std::size_t buffer_words = std::size_t{1} << 15;

  cupti() {
    auto* subscribe =
        library_.find<decltype(cuptiActivityRegisterCallbacks)>("cuptiActivityRegisterCallbacks");
    usable_ = subscribe != nullptr && enable_ != nullptr && disable_ != nullptr &&
              flush_ != nullptr && next_ != nullptr && subscribe(lend, collect) == CUPTI_SUCCESS;
  }

  static void lend(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    *buffer = reinterpret_cast<std::uint8_t*>(new std::uint64_t[buffer_words]);
    *size = buffer_words * sizeof(std::uint64_t);
    *most_records = 0;
  }

  static void collect(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                      std::size_t /*size*/, std::size_t used) {
    const std::unique_ptr<std::uint64_t[]> returned(reinterpret_cast<std::uint64_t*>(buffer));
    cupti& self = instance();
    const std::scoped_lock locked(self.lock_);
    for (CUpti_Activity* record = nullptr; self.next_(buffer, used, &record) == CUPTI_SUCCESS;) {
      if (record->kind != activity) continue;
      const auto* kernel = reinterpret_cast<const kernel_record*>(record);
      const bool prelude =
          kernel->name != nullptr && std::strstr(kernel->name, prelude_name) != nullptr;
      self.runs_.push_back({kernel->start, kernel->end, prelude});
    }
  }

  // Only the major version that we were compiled for has the same records.
  std::string file_ = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
  // The worker's own search path has the folder of the toolkit that it was linked with.
  base::shared_library library_{file_, CUVETTE_CUPTI_FOLDER "/" + file_,
                                "/usr/local/cuda/extras/CUPTI/lib64/" + file_,
                                "/usr/local/cuda/lib64/" + file_};
  decltype(&cuptiActivityEnable) enable_ =
      library_.find<decltype(cuptiActivityEnable)>("cuptiActivityEnable");
  decltype(&cuptiActivityDisable) disable_ =
      library_.find<decltype(cuptiActivityDisable)>("cuptiActivityDisable");
  decltype(&cuptiActivityFlushAll) flush_ =
      library_.find<decltype(cuptiActivityFlushAll)>("cuptiActivityFlushAll");
  decltype(&cuptiActivityGetNextRecord) next_ =
      library_.find<decltype(cuptiActivityGetNextRecord)>("cuptiActivityGetNextRecord");
  bool usable_ = false;
  std::mutex lock_;
  std::vector<kernel_run> runs_;
};

}  // namespace

std::optional<std::vector<double>> time_with_cupti(const work_list& batch,
                                                   const backend::timing_conditions& conditions) {
  if (!cupti::instance().start()) return std::nullopt;
  try {
    for (const backend::timed_work* work : batch) {
      prepare(*work, conditions);
      perform(*work, conditions.on);
    }
    synchronize();
  } catch (...) {
    cupti::instance().stop();
    throw;
  }
  // A timed kernel is the one after a prelude; any others belong to the untimed preparation.
  const std::vector<kernel_run> runs = cupti::instance().stop();
  std::vector<double> nanoseconds;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    if (runs[i - 1].prelude && !runs[i].prelude && runs[i].end > runs[i].start) {
      nanoseconds.push_back(static_cast<double>(runs[i].end - runs[i].start));
    }
  }
  if (nanoseconds.size() != batch.size()) return std::nullopt;
  return nanoseconds;
}

}  // namespace cuvette::detail::cuda

#else

std::optional<std::vector<double>> cuvette::detail::cuda::time_with_cupti(
    const work_list& /*batch*/, const backend::timing_conditions& /*conditions*/) {
  return std::nullopt;  // this toolkit has no CUPTI
}

#endif
