#include "metrics/chip.hpp"

#ifdef CUVETTE_RANGE_PROFILER

#include <cupti_profiler_host.h>
#include <cuvette/error.hpp>

#include "metrics/cupti_library.hpp"

namespace cuvette::detail::metrics {

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

chip::chip(const std::string& name, image availability) : availability_(std::move(availability)) {
  auto start = sized<CUpti_Profiler_Host_Initialize_Params>(
      CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE);
  start.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  start.pChipName = name.c_str();
  start.pCounterAvailabilityImage = availability_.empty() ? nullptr : availability_.data();
  call_cupti("cuptiProfilerHostInitialize", &start);
  host_.reset(start.pHostObject);
}

void chip::closer::operator()(CUpti_Profiler_Host_Object* host) const noexcept try {
  auto end = sized<CUpti_Profiler_Host_Deinitialize_Params>(
      CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE);
  end.pHostObject = host;
  call_cupti("cuptiProfilerHostDeinitialize", &end);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): only memory is lost
}

std::vector<std::string> chip::base_names() const {
  std::vector<std::string> names;
  for (const CUpti_MetricType type :
       {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    auto list = sized<CUpti_Profiler_Host_GetBaseMetrics_Params>(
        CUpti_Profiler_Host_GetBaseMetrics_Params_STRUCT_SIZE);
    list.pHostObject = host_.get();
    list.metricType = type;
    call_cupti("cuptiProfilerHostGetBaseMetrics", &list);
    names.insert(names.end(), list.ppMetricNames, list.ppMetricNames + list.numMetrics);
  }
  return names;
}

std::vector<std::string> chip::suffixes_of(const std::string& base_name) const {
  auto about = sized<CUpti_Profiler_Host_GetMetricProperties_Params>(
      CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE);
  about.pHostObject = host_.get();
  about.pMetricName = base_name.c_str();
  call_cupti("cuptiProfilerHostGetMetricProperties", &about);

  auto list = sized<CUpti_Profiler_Host_GetSubMetrics_Params>(
      CUpti_Profiler_Host_GetSubMetrics_Params_STRUCT_SIZE);
  list.pHostObject = host_.get();
  list.metricType = about.metricType;
  list.pMetricName = base_name.c_str();
  call_cupti("cuptiProfilerHostGetSubMetrics", &list);
  return {list.ppSubMetrics, list.ppSubMetrics + list.numOfSubmetrics};
}

void chip::add(const std::vector<std::string>& names) {
  std::vector<const char*> pointers = pointers_to(names);
  auto more = sized<CUpti_Profiler_Host_ConfigAddMetrics_Params>(
      CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE);
  more.pHostObject = host_.get();
  more.ppMetricNames = pointers.data();
  more.numMetrics = pointers.size();
  call_cupti("cuptiProfilerHostConfigAddMetrics", &more);
}

image chip::configuration() const {
  auto size = sized<CUpti_Profiler_Host_GetConfigImageSize_Params>(
      CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE);
  size.pHostObject = host_.get();
  call_cupti("cuptiProfilerHostGetConfigImageSize", &size);

  image bytes(size.configImageSize);
  auto content = sized<CUpti_Profiler_Host_GetConfigImage_Params>(
      CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE);
  content.pHostObject = host_.get();
  content.configImageSize = bytes.size();
  content.pConfigImage = bytes.data();
  call_cupti("cuptiProfilerHostGetConfigImage", &content);
  return bytes;
}

std::vector<double> chip::evaluate(const image& collected,
                                   const std::vector<std::string>& names) const {
  std::vector<const char*> pointers = pointers_to(names);
  std::vector<double> values(names.size());
  auto range = sized<CUpti_Profiler_Host_EvaluateToGpuValues_Params>(
      CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE);
  range.pHostObject = host_.get();
  range.pCounterDataImage = collected.data();
  range.counterDataImageSize = collected.size();
  range.ppMetricNames = pointers.data();
  range.numMetrics = pointers.size();
  range.pMetricValues = values.data();
  call_cupti("cuptiProfilerHostEvaluateToGpuValues", &range);
  return values;
}

}  // namespace cuvette::detail::metrics

#endif
