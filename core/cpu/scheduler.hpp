#pragma once

#include <cuvette/detail/backend.hpp>
#include <cuvette/detail/cpu/vector_types.hpp>

#include <deque>
#include <exception>
#include <memory_resource>
#include <string>

#include "cpu/fibers.hpp"
#include "simt/events.hpp"
#include "simt/warp.hpp"

namespace cuvette::detail::cpu {

/// Runs a launch on the calling thread, a block at a time and in a fixed order. One fiber runs
/// thread after thread as a plain loop; only a thread that has to wait keeps a fiber to itself.
class scheduler {
 public:
  scheduler(const erased_kernel& kernel, const geometry& shape, void** arguments,
            observer* watcher);

  void run();

  /// The scheduler whose kernel is executing on this host thread, or null.
  static scheduler* running() { return executing; }

  // The rest is called from within a kernel.

  int thread() const { return current_; }
  int barrier(bool vote, code_site site);
  std::uint64_t warp_collective(const warp::request& request);
  void yield();

  /// Notes a step that may be polling. A thread that keeps at it makes way for the others.
  void maybe_spinning();

  /// Tells the observer, if there is one.
  template <class Event>
  void notify(const Event& event) {
    if (observer_ == nullptr) return;
    try {
      event(*observer_);
      return;
    } catch (...) {
      failure_ = std::current_exception();
    }
    stop();
  }

  void report(const void* address, std::size_t size, access_kind kind, code_site site,
              fence_scope scope = fence_scope::device) {
    const auto where = reinterpret_cast<std::uintptr_t>(address);
    if (fibers_.owns(where)) return;
    notify([&](observer& watcher) { watcher.access({where, size, kind, site, current_, scope}); });
  }

  /// Ends the launch with `failure`.
  [[noreturn]] void fail(std::exception_ptr failure);

  std::string describe_thread(int thread) const;

 private:
  static void run_threads();
  void run_block();
  void select(int thread, uint3 index);
  void wait();
  [[noreturn]] void stop();
  bool complete_warp(int index, int lane, bool settled);
  bool unblock();

  static constinit inline thread_local scheduler* executing = nullptr;

  erased_kernel kernel_;
  const geometry& shape_;
  void** arguments_;
  observer* observer_;
  fiber_pool& fibers_;
  std::exception_ptr failure_;

  int threads_;
  std::pmr::vector<uint3> indices_;
  std::pmr::vector<int> fiber_of_;
  std::pmr::vector<warp> warps_;

  std::int64_t block_ = 0;
  int started_ = 0;
  int finished_ = 0;
  int current_ = 0;
  int spins_ = 0;
  std::pmr::deque<int> ready_;
  std::pmr::deque<int> yielded_;
  std::pmr::vector<int> at_barrier_;
  int votes_ = 0;
  int last_votes_ = 0;
};

/// "thread 3 of block (1, 2)", from linear indices.
std::string name_thread(const geometry& shape, std::int64_t block, int thread);

}  // namespace cuvette::detail::cpu
