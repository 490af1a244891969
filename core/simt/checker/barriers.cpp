#include "simt/checker/barriers.hpp"

#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "cpu/scheduler.hpp"
#include "cpu/symbols.hpp"

namespace cuvette::detail::cpu {

void barrier_checker::begin_block(std::int64_t block) {
  block_ = block;
  exits_.clear();
  skippers_.clear();
}

void barrier_checker::access(int thread, code_site site) {
  last_site_[thread] = site;
  const auto found = skippers_.find(site);
  if (found == skippers_.end()) return;
  throw kernel_fault(
      fmt::format("divergent barrier: {} waited at {}, which {} skipped on its way to {}",
                  name_thread(shape_, block_, thread), source_line(found->second.site),
                  name_thread(shape_, block_, found->second.thread), source_line(site)));
}

void barrier_checker::exit_thread(int thread) {
  const code_site site = std::exchange(last_site_[thread], 0);
  if (site != 0) exits_.push_back({thread, site});
}

void barrier_checker::reach(int thread, code_site site) {
  last_site_[thread] = 0;
  if (!first_waiting_) first_waiting_ = {thread, site};
  if (first_waiting_->site == site) return;
  throw kernel_fault(fmt::format("divergent barrier: {} waits at {}, but {} at {}",
                                 name_thread(shape_, block_, first_waiting_->thread),
                                 source_line(first_waiting_->site),
                                 name_thread(shape_, block_, thread), source_line(site)));
}

void barrier_checker::release() {
  const code_site barrier = first_waiting_ ? first_waiting_->site : 0;
  // The instrumented build keeps code in source order, so a higher address comes later.
  for (const visit& exit : exits_) {
    if (exit.site > barrier) skippers_.try_emplace(exit.site, visit{exit.thread, barrier});
  }
  exits_.clear();
  first_waiting_.reset();
}

}  // namespace cuvette::detail::cpu
