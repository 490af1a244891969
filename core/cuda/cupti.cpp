#include "cuda/cupti.hpp"

#ifdef CUVETTE_CUPTI_FOLDER

#include <cupti_activity.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "cuda/kernels.hpp"
#include "metrics/cupti_library.hpp"

namespace cuvette::detail::cuda {
namespace {

using backend::activity;
using backend::activity_kind;

// Not GRAPH_TRACE: with it, CUPTI 13.0 crashes on a graph that was instantiated while it was off.
std::vector<CUpti_ActivityKind> kinds_for(tracing how) {
  return {
      CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET,
      how == tracing::serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
}

/// Later versions of a record only add to its end.
template <class Record>
activity read_as(const CUpti_Activity* record, activity_kind kind) {
  const auto* fields = reinterpret_cast<const Record*>(record);
  return {kind, static_cast<std::int64_t>(fields->start), static_cast<std::int64_t>(fields->end),
          fields->streamId};
}

activity read_kernel(const CUpti_Activity* record) {
  const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
  const std::string_view name = kernel->name != nullptr ? kernel->name : "";
  activity run = read_as<CUpti_ActivityKernel9>(record, activity_kind::kernel);
  if (kernel->graphId != 0) run.kind = activity_kind::graph;
  if (name.find(prelude_name) != std::string_view::npos) run.kind = activity_kind::prelude;
  if (name.find(epilogue_name) != std::string_view::npos) run.kind = activity_kind::epilogue;
  run.blocks = std::int64_t{kernel->gridX} * kernel->gridY * kernel->gridZ;
  return run;
}

std::optional<activity> read_record(const CUpti_Activity* record) {
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return read_kernel(record);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return read_as<CUpti_ActivityMemcpy5>(record, activity_kind::transfer);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return read_as<CUpti_ActivityMemcpyPtoP4>(record, activity_kind::transfer);
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return read_as<CUpti_ActivityMemset4>(record, activity_kind::transfer);
    default:
      return std::nullopt;
  }
}

class cupti {
 public:
  /// Never destroyed: CUPTI's thread may deliver records while the process exits.
  static cupti& instance() {
    static auto* const only = new cupti;
    return *only;
  }

  bool start(tracing how) {
    for (const CUpti_ActivityKind kind : kinds_for(how)) {
      usable_ = usable_ && enable_(kind) == CUPTI_SUCCESS;
      if (usable_) enabled_.push_back(kind);
    }
    return usable_;
  }

  /// The records since `start`. The device must be idle.
  std::optional<backend::activities> stop() {
    if (!enabled_.empty() && flush_(0) != CUPTI_SUCCESS) usable_ = false;
    for (const CUpti_ActivityKind kind : std::exchange(enabled_, {})) {
      if (disable_(kind) != CUPTI_SUCCESS) usable_ = false;
    }
    const std::scoped_lock locked(lock_);
    backend::activities records = std::exchange(records_, {});
    return usable_ ? std::optional(std::move(records)) : std::nullopt;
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
      if (const std::optional<activity> each = read_record(record)) self.records_.push_back(*each);
    }
  }

  const base::shared_library& library_ = metrics::cupti_library();
  decltype(&cuptiActivityEnable) enable_ =
      library_.find<decltype(cuptiActivityEnable)>("cuptiActivityEnable");
  decltype(&cuptiActivityDisable) disable_ =
      library_.find<decltype(cuptiActivityDisable)>("cuptiActivityDisable");
  decltype(&cuptiActivityFlushAll) flush_ =
      library_.find<decltype(cuptiActivityFlushAll)>("cuptiActivityFlushAll");
  decltype(&cuptiActivityGetNextRecord) next_ =
      library_.find<decltype(cuptiActivityGetNextRecord)>("cuptiActivityGetNextRecord");
  bool usable_ = false;
  std::vector<CUpti_ActivityKind> enabled_;
  std::mutex lock_;
  backend::activities records_;
};

}  // namespace

std::optional<backend::activities> record_activities(tracing how, function_ref<void()> work) {
  try {
    if (cupti::instance().start(how)) work();
  } catch (...) {
    cupti::instance().stop();
    throw;
  }
  std::optional<backend::activities> records = cupti::instance().stop();
  if (!records) return std::nullopt;
  // In serial tracing, the nodes of a graph that `prepare` launches have no times, and need none.
  const auto untimed = std::erase_if(*records, [](const activity& each) { return each.end == 0; });
  return untimed == 0 || how == tracing::serial ? records : std::nullopt;
}

}  // namespace cuvette::detail::cuda

#else

std::optional<cuvette::detail::backend::activities> cuvette::detail::cuda::record_activities(
    tracing /*how*/, function_ref<void()> /*work*/) {
  return std::nullopt;  // this toolkit has no CUPTI
}

#endif
