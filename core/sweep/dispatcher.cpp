#include "sweep/dispatcher.hpp"

#include <poll.h>

#include <algorithm>
#include <deque>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "sweep/interruption.hpp"

namespace cuvette::detail {
namespace {

/// Follows one station through its jobs.
class supervisor {
 public:
  supervisor(const plan& sweep, station& place, const dispatch_options& options,
             const dispatch_listener& listener)
      : sweep_(sweep), place_(place), options_(options), listener_(listener) {}

  bool busy() const { return work_.has_value(); }
  int descriptor() const { return busy() ? place_.current->link().get() : -1; }

  /// What is left of a failed job stays at its station, with the rest of its problem.
  void resume_leftovers() {
    if (busy() || leftovers_.empty()) return;
    start(leftovers_.front());
    leftovers_.pop_front();
  }

  void start(const job& work) {
    if (!place_.current) {
      place_.current = std::make_unique<worker>(place_.command);
      place_.current->ask(message_kind::context);  // opening the device is not a case's time
    }
    work_ = work;
    finished_.assign(work.cases.size(), false);
    begin({}, "start-up");
    place_.current->link().send({.kind = message_kind::job, .work = work, .options = options_.job});
  }

  void read() {
    if (!place_.current->link().receive()) {
      throw_if_interrupted();
      fail(status::crashed, place_.current->cause_of_death());
    }
    while (busy()) {
      std::optional<message> news = place_.current->link().next();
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
  void begin(std::vector<std::size_t> suspects, std::string step) {
    suspects_ = std::move(suspects);
    step_ = std::move(step);
    since_step_ = {};
  }

  void handle(message& news) {
    if (news.kind == message_kind::begin) {
      begin(std::move(news.cases), std::move(news.text));
    } else if (news.kind == message_kind::result && news.record) {
      finished_.at(news.cases.at(0)) = true;
      listener_.result(std::move(*news.record));
    } else if (news.kind == message_kind::failure) {
      fail(news.state, news.text);
    } else {
      work_.reset();
    }
  }

  void fail(status state, const std::string& cause) {
    place_.current.reset();
    const job work = std::exchange(work_, std::nullopt).value_or(job{});
    std::erase_if(suspects_, [&](std::size_t i) { return i >= finished_.size() || finished_[i]; });
    const bool culprit_unknown = step_ == timing_step && suspects_.size() > 1;
    if (culprit_unknown) {
      listener_.notice(fmt::format(
          "a variant of {} failed while all were timed in turns ({}); timing each alone",
          work.experiment, cause));
    }
    std::vector<job> retries;
    for (std::size_t i = 0; i < work.cases.size(); ++i) {
      if (finished_[i]) continue;
      const bool suspect = suspects_.empty() || std::ranges::find(suspects_, i) != suspects_.end();
      if (suspect && !culprit_unknown) {
        case_record record = sweep_.blank(work, i);
        record.state = state;
        record.message = fmt::format("in {}: {}", step_, cause);
        listener_.result(std::move(record));
        continue;
      }
      if (culprit_unknown || retries.empty()) retries.push_back({work.experiment, work.params, {}});
      retries.back().cases.push_back(work.cases[i]);
    }
    leftovers_.insert(leftovers_.begin(), retries.begin(), retries.end());
  }

  const plan& sweep_;
  station& place_;
  const dispatch_options& options_;
  const dispatch_listener& listener_;
  std::deque<job> leftovers_;
  std::optional<job> work_;
  std::vector<bool> finished_;
  std::vector<std::size_t> suspects_;
  std::string step_;
  stopwatch since_step_;
};

}  // namespace

void dispatch(const plan& sweep, const std::vector<job>& jobs, std::vector<station>& stations,
              const dispatch_options& options, const dispatch_listener& listener) {
  std::vector<supervisor> supervisors;
  supervisors.reserve(stations.size());
  for (station& place : stations) supervisors.emplace_back(sweep, place, options, listener);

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
      // News comes first: the clock may have run only because this process was suspended.
      if (sockets[i].revents != 0) {
        supervisors[i].read();
      } else {
        supervisors[i].check_clock();
      }
    }
    listener.tick();
  }
}

}  // namespace cuvette::detail
