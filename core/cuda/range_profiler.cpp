#include "cuda/range_profiler.hpp"

#ifdef CUVETTE_RANGE_PROFILER

#include <cupti_range_profiler.h>
#include <cuvette/error.hpp>

#include "metrics/cupti_library.hpp"

namespace cuvette::detail::cuda {
namespace {

using metrics::sized;

template <class Parameters>
Parameters tell(CUpti_RangeProfiler_Object* profiler, const char* function, Parameters parameters) {
  parameters.pRangeProfilerObject = profiler;
  metrics::call_cupti(function, &parameters);
  return parameters;
}

void push_range(CUpti_RangeProfiler_Object* profiler) {
  auto range =
      sized<CUpti_RangeProfiler_PushRange_Params>(CUpti_RangeProfiler_PushRange_Params_STRUCT_SIZE);
  range.pRangeName = "case";
  tell(profiler, "cuptiRangeProfilerPushRange", range);
}

void pop_range(CUpti_RangeProfiler_Object* profiler) {
  tell(profiler, "cuptiRangeProfilerPopRange",
       sized<CUpti_RangeProfiler_PopRange_Params>(CUpti_RangeProfiler_PopRange_Params_STRUCT_SIZE));
}

}  // namespace

range_profiler::range_profiler(CUcontext context, const std::vector<std::string>& names,
                               const metrics::image& configuration, range_kind kind)
    : kind_(kind) {
  auto enable =
      sized<CUpti_RangeProfiler_Enable_Params>(CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE);
  enable.ctx = context;
  metrics::call_cupti("cuptiRangeProfilerEnable", &enable);
  profiler_.reset(enable.pRangeProfilerObject);
  make_room_for(names);

  auto settings =
      sized<CUpti_RangeProfiler_SetConfig_Params>(CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE);
  settings.configSize = configuration.size();
  settings.pConfig = configuration.data();
  settings.counterDataImageSize = collected_.size();
  settings.pCounterDataImage = collected_.data();
  settings.range = kind == range_kind::kernel ? CUPTI_AutoRange : CUPTI_UserRange;
  settings.replayMode = CUPTI_UserReplay;
  settings.maxRangesPerPass = 1;
  settings.numNestingLevels = 1;
  settings.minNestingLevel = 1;
  settings.targetNestingLevel = 1;
  tell(profiler_.get(), "cuptiRangeProfilerSetConfig", settings);
}

void range_profiler::closer::operator()(CUpti_RangeProfiler_Object* profiler) const noexcept try {
  tell(profiler, "cuptiRangeProfilerDisable",
       sized<CUpti_RangeProfiler_Disable_Params>(CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE));
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next use will report it
}

void range_profiler::make_room_for(const std::vector<std::string>& names) {
  std::vector<const char*> pointers = metrics::pointers_to(names);
  auto size = sized<CUpti_RangeProfiler_GetCounterDataSize_Params>(
      CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE);
  size.pMetricNames = pointers.data();
  size.numMetrics = pointers.size();
  size.maxNumOfRanges = 1;
  size.maxNumRangeTreeNodes = 1;
  collected_.resize(
      tell(profiler_.get(), "cuptiRangeProfilerGetCounterDataSize", size).counterDataSize);

  auto room = sized<CUpti_RangeProfiler_CounterDataImage_Initialize_Params>(
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE);
  room.counterDataSize = collected_.size();
  room.pCounterData = collected_.data();
  tell(profiler_.get(), "cuptiRangeProfilerCounterDataImageInitialize", room);
}

bool range_profiler::count_pass(function_ref<void()> work) {
  tell(profiler_.get(), "cuptiRangeProfilerStart",
       sized<CUpti_RangeProfiler_Start_Params>(CUpti_RangeProfiler_Start_Params_STRUCT_SIZE));
  if (kind_ == range_kind::all_work) push_range(profiler_.get());
  work();
  if (kind_ == range_kind::all_work) pop_range(profiler_.get());
  return tell(profiler_.get(), "cuptiRangeProfilerStop",
              sized<CUpti_RangeProfiler_Stop_Params>(CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE))
             .isAllPassSubmitted != 0;
}

const metrics::image& range_profiler::collect() {
  const auto decoded = tell(profiler_.get(), "cuptiRangeProfilerDecodeData",
                            sized<CUpti_RangeProfiler_DecodeData_Params>(
                                CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE));
  if (decoded.numOfRangeDropped != 0) throw error("CUPTI dropped what it had counted");
  return collected_;
}

}  // namespace cuvette::detail::cuda

#endif
