#pragma once

#include <deque>
#include <functional>
#include <thread>

#include "ptx/runtime/api.hpp"

namespace cuvette::detail::ptx {

struct work_queue;

/// A launch, a copy or a fill.
struct operation {
  std::string label;  ///< as in "the kernel scale"
  std::function<void(const operation& self, footprint* touched)> work;  ///< null is for no record
  std::function<void(work_queue&)>
      ordering{};  ///< in place of work: an event is recorded or awaited
  host_trace trace = checks_launches() ? host_trace::here() : host_trace{};
};

/// For each stream, the latest of its operations that something comes after.
using stream_clock = std::map<u64, u64>;

struct work_queue {
  u64 number = 0;      ///< 0 is the default stream's
  bool blocks = true;  ///< it takes turns with the default stream
  stream_clock clock{};
};

/// Runs operations in the order in which they are queued, and keeps track of the order that a GPU
/// would promise. It reports those that race with each other, or with the host.
class timeline {
 public:
  static timeline& instance() { return lasting<timeline>(); }

  std::shared_ptr<work_queue> new_queue(bool blocks);
  void run(work_queue& queue, const operation& what);

  /// What an event that is recorded now comes after.
  const stream_clock& mark(work_queue& queue);
  void join(stream_clock& into, const stream_clock& other) const;

  /// What a stream does from now on comes after that point.
  void wait_in(work_queue& queue, const stream_clock& point);

  /// The host waits.
  void wait_for(const stream_clock& point);
  void wait_for_all();

  /// Looks into a fault of the host's. Returns false if it has nothing to do with the device.
  bool handle_fault(u64 address, const host_trace& trace);

  work_queue default_queue;
  std::string printed;  ///< by kernels, until the host waits

 private:
  struct page_run {
    u64 first;
    std::size_t size;
    bool is_written;
  };

  /// An operation that the host has not waited for.
  struct record {
    u64 queue, tick;
    std::string label;
    host_trace trace;
    footprint touched;
    std::vector<page_run> pages{};  ///< that the host must keep off
  };

  void report_race(const record& earlier, const record& later);

  /// Whether nothing has been reported of this place since the findings were last taken.
  bool is_new(const host_trace& trace);
  void open_pages();
  void close_pages();
  static std::vector<page_run> pages_of(const footprint& touched);

  u64 ticks_ = 0;
  u64 queues_ = 0;
  stream_clock of_blocking_;  // what the default stream waits for
  std::deque<record> pending_;
  std::vector<u64> opened_device_pages_;
  std::set<std::pair<u64, std::thread::id>> faults_;  // by page, since they were closed
  std::map<u64, int> writes_;                         // that faulted on each page since then
  std::set<std::pair<u64, decltype(host_trace::returns)>> reported_;
};

/// Catches the host's accesses to memory that it must keep off, for `handle_fault`.
void watch_host();

}  // namespace cuvette::detail::ptx
