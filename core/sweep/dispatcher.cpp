#include "sweep/dispatcher.hpp"

#include <cuvette/error.hpp>

#include <poll.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "results/record_locator.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail::sweep {
namespace {

/// Follows one slot through its jobs.
class supervisor {
 public:
  supervisor(worker_slot& slot, const dispatch_options& options, const dispatch_listener& listener)
      : slot_(slot), options_(options), listener_(listener) {}

  bool busy() const { return work_.has_value(); }
  int descriptor() const { return busy() ? slot_.current->link().get() : -1; }

  /// What is left of a failed job stays at its slot, with the rest of its problem.
  void resume_leftovers() {
    if (busy() || leftovers_.empty()) return;
    start(leftovers_.front());
    leftovers_.pop_front();
  }

  void start(const cases::job& work) {
    if (!slot_.current) slot_.start();  // opening the device is not a case's time
    if (catalog_.empty()) catalog_ = slot_.current->catalog();
    work_ = work;
    finished_.assign(work.size(), false);
    begin({});
    slot_.current->link().send(cases::job_request{work, options_.job});
  }

  void read() {
    if (!slot_.current->link().receive()) {
      throw_if_interrupted();
      fail(status::crashed, slot_.current->cause_of_death());
    }
    while (busy()) {
      std::optional<cases::message> news = slot_.current->link().next();
      if (!news) return;
      handle(*news);
    }
  }

  void check_clock() {
    if (!busy() || since_step_.seconds() <= options_.timeout_seconds) return;
    fail(status::timeout, fmt::format("no end after {} s; raise --timeout if it is only slow",
                                      options_.timeout_seconds));
  }

 private:
  void begin(cases::step_begun step) {
    latest_ = std::move(step);
    since_step_ = {};
  }

  void handle(cases::message& news) {
    if (auto* step = std::get_if<cases::step_begun>(&news)) {
      begin(std::move(*step));
    } else if (auto* ended = std::get_if<cases::case_finished>(&news)) {
      finished_.at(ended->index) = true;
      finish(std::move(ended->record));
    } else if (const auto* failure = std::get_if<cases::worker_failed>(&news)) {
      if (failure->is_usage_error) throw usage_error(failure->cause);
      fail(failure->state, failure->cause, failure->found);
    } else {
      work_.reset();
    }
  }

  void finish(results::case_record record) {
    if (failed(record.state) || !record.findings.empty()) {
      const auto experiment =
          std::ranges::find(catalog_, record.id.experiment, &cases::experiment_info::name);
      record.findings = locator_.findings_of(
          record, experiment != catalog_.end() ? results::usable_path(experiment->file) : "");
    }
    listener_.result(std::move(record));
  }

  void fail(status state, const std::string& cause, const results::finding& found = {}) {
    slot_.current.reset();
    const cases::job work = std::exchange(work_, std::nullopt).value_or(cases::job{});
    std::vector<std::size_t>& suspects = latest_.suspects;
    std::erase_if(suspects, [&](std::size_t i) { return i >= finished_.size() || finished_[i]; });
    const bool culprit_unknown = latest_.step == cases::job_step::timing && suspects.size() > 1;
    if (culprit_unknown) {
      listener_.warning(fmt::format(
          "a variant of {} failed while all were timed in turns ({}); timing each alone",
          work.front().experiment, cause));
    }
    std::vector<cases::job> retries;
    for (std::size_t i = 0; i < work.size(); ++i) {
      if (finished_[i]) continue;
      const bool suspect = suspects.empty() || std::ranges::find(suspects, i) != suspects.end();
      if (suspect && !culprit_unknown) {
        results::case_record record;
        record.id = work[i];
        record.state = state;
        record.message = fmt::format("in {}: {}", to_string(latest_.step), cause);
        if (state == status::skipped) record.skipped_because = results::skip_cause::needs_gpu;
        if (!found.kind.empty()) record.findings = {found};
        finish(std::move(record));
        continue;
      }
      if (culprit_unknown || retries.empty()) retries.emplace_back();
      retries.back().push_back(work[i]);
    }
    leftovers_.insert(leftovers_.begin(), retries.begin(), retries.end());
  }

  worker_slot& slot_;
  const dispatch_options& options_;
  const dispatch_listener& listener_;
  std::vector<cases::experiment_info> catalog_;  // asked early, since a dead worker cannot tell
  results::variant_locator locator_;
  std::deque<cases::job> leftovers_;
  std::optional<cases::job> work_;
  std::vector<bool> finished_;
  cases::step_begun latest_;
  base::waking_stopwatch since_step_;
};

}  // namespace

results::run_context worker_slot::start() {
  current = std::make_unique<worker_process>(command);
  return current->open_device();
}

void worker_slot::close() {
  if (current) current->quit();
  current.reset();
}

void dispatch(std::span<const cases::job> jobs, std::span<worker_slot> slots,
              const dispatch_options& options, const dispatch_listener& listener) {
  std::vector<supervisor> supervisors;
  supervisors.reserve(slots.size());
  for (worker_slot& slot : slots) supervisors.emplace_back(slot, options, listener);

  for (auto next = jobs.begin();;) {
    throw_if_interrupted();
    std::vector<pollfd> sockets;
    for (supervisor& each : supervisors) {
      each.resume_leftovers();
      if (!each.busy() && next != jobs.end()) each.start(*next++);
      sockets.push_back({.fd = each.descriptor(), .events = POLLIN, .revents = 0});
    }
    if (std::ranges::none_of(supervisors, &supervisor::busy)) return;
    if (poll(sockets.data(), sockets.size(), 100) < 0) continue;
    for (std::size_t i = 0; i < sockets.size(); ++i) {
      if (sockets[i].revents != 0) {
        supervisors[i].read();
      } else {
        supervisors[i].check_clock();
      }
    }
    listener.tick();
  }
}

}  // namespace cuvette::detail::sweep
