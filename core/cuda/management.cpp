#include "cuda/management.hpp"

#include <thread>

#include "base/shared_library.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace cuvette::detail::cuda {
namespace {

// Not every toolkit ships nvml.h, so the few values that we need are spelt out.
// A call with a null handle fails like any other.
constexpr int success = 0;
constexpr int insufficient_size = 7;
constexpr int not_available = -1;
constexpr int multiprocessor_clock = 1;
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

managed_card::managed_card(const std::string& uuid) {
  if (call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &handle_) != success) handle_ = nullptr;
}

std::optional<double> managed_card::clock_ghz() const {
  unsigned megahertz = 0;
  if (call("nvmlDeviceGetClockInfo", handle_, multiprocessor_clock, &megahertz) != success) {
    return std::nullopt;
  }
  return megahertz / 1000.0;
}

std::optional<double> managed_card::watts_during(function_ref<void()> load) const {
  // The counter moves only ten times a second, so the time is taken between its moves. Reading it
  // takes milliseconds, in which the load must not pause.
  struct reading {
    double seconds;
    unsigned long long millijoules;
  };
  std::vector<reading> readings;
  {
    const std::jthread meter([&](const std::stop_token& end) {
      const base::stopwatch watch;
      unsigned long long total = 0;
      while (!end.stop_requested() &&
             call("nvmlDeviceGetTotalEnergyConsumption", handle_, &total) == success) {
        if (readings.empty() || readings.back().millijoules != total) {
          readings.push_back({watch.seconds(), total});
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
      }
    });
    load();
  }
  if (readings.size() < 3) return std::nullopt;
  const reading& first_move = readings[1];
  return static_cast<double>(readings.back().millijoules - first_move.millijoules) / 1000 /
         (readings.back().seconds - first_move.seconds);
}

std::vector<std::string> managed_card::disturbances(bool expects_power_limit) const {
  std::vector<std::string> warnings;
  unsigned long long reasons = 0;
  if (call("nvmlDeviceGetCurrentClocksThrottleReasons", handle_, &reasons) == success &&
      (reasons & (heat_reasons | (expects_power_limit ? 0 : power_reasons))) != 0) {
    warnings.push_back(
        fmt::format("the GPU was throttled by its {}; let it rest, or give --sustained to time "
                    "a settled clock",
                    (reasons & heat_reasons) != 0 ? "temperature" : "power limit"));
  }
  // With no room for the list, the call only counts. One of the processes is this one.
  unsigned processes = 0;
  if (call("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &processes,
           static_cast<void*>(nullptr)) == insufficient_size &&
      processes > 1) {
    warnings.emplace_back(
        "another process is using this GPU; stop it, or choose an idle GPU with --devices");
  }
  return warnings;
}

}  // namespace cuvette::detail::cuda
