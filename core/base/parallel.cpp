#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace cuvette::detail::base {
// Slurm and containers confine a process to fewer cores than `hardware_concurrency` reports.
std::size_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void parallel_for(std::size_t count, function_ref<void(std::size_t, std::size_t)> body,
                  std::size_t piece) {
  constexpr std::size_t most_threads = 16;  // more only queue for memory
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      body(begin, std::min(begin + piece, count));
    }
  };
  const std::size_t threads = std::min({count / piece, usable_cores(), most_threads});
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace cuvette::detail::base
