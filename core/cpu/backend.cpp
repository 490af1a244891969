#include "device/instruments.hpp"

#include "base/pages.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "cpu/sanitizer_hooks.hpp"

namespace cuvette::detail::backend {

identity identify() { return {}; }
double occupancy(const erased_kernel& /*kernel*/, const geometry& /*shape*/) { return 0; }
std::size_t free_memory() { return available_host_memory(); }
bool accesses_are_checked() { return cpu::instrumented(); }
void check_foreign_launches() {}
const char* timer_name(bool /*single_kernel*/) { return "host clock"; }
std::vector<std::string> disturbances() { return {}; }
void upload(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes, {}); }
void download(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes, {}); }

void in_profiler_range(const std::string& /*name*/, const std::function<void()>& work) { work(); }

void fill_pattern(void* to, std::uint64_t pattern, std::size_t bytes, stream_view /*on*/) {
  repeat_pattern(to, pattern, bytes);
}

std::uint64_t checksum(const void* address, std::size_t bytes, stream_view /*on*/) {
  return host_checksum(address, bytes);
}

std::vector<double> time(const std::vector<timed_work>& batch, bool /*cold_cache*/,
                         stream_view /*on*/) {
  std::vector<double> nanoseconds;
  for (const timed_work& work : batch) {
    if (work.before) work.before();
    const stopwatch watch;
    if (work.launch) work.launch();
    nanoseconds.push_back(watch.seconds() * 1e9);
  }
  return nanoseconds;
}

}  // namespace cuvette::detail::backend
