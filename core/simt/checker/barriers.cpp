#include "simt/checker/barriers.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "simt/findings.hpp"

namespace cuvette::detail::simt {

void barrier_checker::begin_block(std::int64_t block) {
  block_ = block;
  first_interval_ = ++interval_;
  exits_.clear();
  skippers_.clear();
}

void barrier_checker::report(const visit& waiter, const char* verb,
                             function_ref<std::string()> others) {
  if (!reported_.insert(waiter.site).second) return;
  const source_place barrier = code_.source_line(waiter.site);
  finding_log::instance().add(
      finding_kind::divergent_barrier, barrier,
      fmt::format("divergent barrier: {} {} at {}, {}", name_thread(shape_, block_, waiter.thread),
                  verb, barrier.text(), others()));
}

void barrier_checker::mark(lane_group threads, code_site site) {
  if (threads.lanes == ~0U) {
    std::fill_n(&last_site_[threads.first_thread()], warp_size, site);
  } else {
    threads.for_each_thread([&](int thread) { last_site_[thread] = site; });
  }
}

void barrier_checker::access(lane_group threads, code_site site) {
  mark(threads, site);
  if (interval_ != first_interval_) {
    auto& [interval, runners] = runners_[site];
    if (std::exchange(interval, interval_) != interval_) runners = {};
    runners[threads.warp] |= threads.lanes;
  }
  const auto found = skippers_.find(site);
  if (found == skippers_.end()) return;
  report({threads.first_thread(), found->second.site}, "waited", [&] {
    return fmt::format("which {} skipped on its way to {}",
                       name_thread(shape_, block_, found->second.thread),
                       code_.source_line(site).text());
  });
}

void barrier_checker::exit(lane_group threads) {
  if (const code_site* sites = &last_site_[threads.first_thread()];
      threads.lanes == ~0U && std::equal(sites + 1, sites + warp_size, sites)) {
    const code_site site = *sites;
    mark(threads, nowhere);
    if (site != nowhere) exits_.push_back({threads.first_thread(), site});
    return;
  }
  threads.for_each_thread([&](int thread) {
    const code_site site = std::exchange(last_site_[thread], nowhere);
    if (site != nowhere && (exits_.empty() || exits_.back().site != site))
      exits_.push_back({thread, site});
  });
}

void barrier_checker::reach(lane_group threads, std::optional<barrier_place> place) {
  mark(threads, nowhere);
  if (!place) return;
  const code_site site = place->site;
  waiting_[threads.warp] |= threads.lanes;
  if (!first_waiting_) {
    first_waiting_ = {threads.first_thread(), site};
    is_aligned_ = place->is_aligned;
  }
  const code_site first = first_waiting_->site;
  if (first == site || !is_aligned_ || !place->is_aligned ||
      !(code_.comes_after(first, site) || code_.comes_after(site, first))) {
    return;
  }
  report(*first_waiting_, "waits", [&] {
    return fmt::format("but {} at {}", name_thread(shape_, block_, threads.first_thread()),
                       code_.source_line(site).text());
  });
}

bool barrier_checker::has_waiter_run(code_site site) const {
  const auto found = runners_.find(site);
  if (found == runners_.end() || found->second.first != interval_) return false;
  return !std::ranges::equal(found->second.second, waiting_,
                             [](unsigned ran, unsigned waits) { return (ran & waits) == 0; });
}

void barrier_checker::release() {
  for (const visit& exit : exits_) {
    if (first_waiting_ && !has_waiter_run(exit.site) &&
        code_.comes_after(exit.site, first_waiting_->site)) {
      skippers_.try_emplace(exit.site, visit{exit.thread, first_waiting_->site});
    }
  }
  exits_.clear();
  first_waiting_.reset();
  waiting_ = {};
  ++interval_;
}

}  // namespace cuvette::detail::simt
