#include "cuda/management.hpp"

#include "base/shared_library.hpp"
#include "base/text.hpp"

namespace cuvette::detail::cuda {
namespace {

// Not every toolkit ships nvml.h, so the few values that we need are spelt out.
constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int not_available = -1;
constexpr unsigned long long power_reasons = 0x04 | 0x80;
constexpr unsigned long long heat_reasons = 0x08 | 0x20 | 0x40;

template <class... Args>
int call(const char* name, Args... args) {
  static const base::shared_library library{"libnvidia-ml.so.1"};
  static const bool ready = [] {
    auto* initialize = library.find<int()>("nvmlInit_v2");
    return initialize != nullptr && initialize() == success;
  }();
  auto* function = ready ? library.find<int(Args...)>(name) : nullptr;
  return function != nullptr ? function(args...) : not_available;
}

}  // namespace

std::string driver_release() {
  char text[96] = {};
  return call("nvmlSystemGetDriverVersion", &text[0], unsigned{sizeof text}) == success ? text : "";
}

std::vector<std::string> disturbances(const std::string& uuid) {
  static void* const device = [&] {
    void* found = nullptr;
    return call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &found) == success ? found : nullptr;
  }();
  std::vector<std::string> warnings;
  if (device == nullptr) return warnings;

  unsigned long long reasons = 0;
  if (call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons) == success &&
      (reasons & (power_reasons | heat_reasons)) != 0) {
    warnings.push_back(
        fmt::format("the GPU was throttled by its {}; let it rest, or trust the speed-ups rather "
                    "than the times",
                    (reasons & heat_reasons) != 0 ? "temperature" : "power limit"));
  }
  // With no room for the list, the call only counts. One of the processes is this one.
  unsigned processes = 0;
  if (call("nvmlDeviceGetComputeRunningProcesses_v3", device, &processes,
           static_cast<void*>(nullptr)) == insufficient_size &&
      processes > 1) {
    warnings.emplace_back(
        "another process is using this GPU; stop it, or choose an idle GPU with --devices");
  }
  return warnings;
}

}  // namespace cuvette::detail::cuda
