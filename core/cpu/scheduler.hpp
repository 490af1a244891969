#pragma once

#include <cuvette/detail/backend.hpp>
#include <cuvette/detail/cpu/vector_types.hpp>
#include <cuvette/detail/function_ref.hpp>
#include <cuvette/stream.hpp>

#include <deque>
#include <exception>
#include <memory_resource>
#include <optional>
#include <string>

#include "cpu/fibers.hpp"
#include "cpu/host_kernel.hpp"
#include "simt/warp.hpp"

namespace cuvette::detail::cpu {

/// Runs a launch on the calling thread, a block at a time and in a fixed order. One fiber runs
/// thread after thread as a plain loop; only a thread that has to wait keeps a fiber to itself.
class scheduler {
 public:
  /// The last two go together, for instrumented code.
  scheduler(const erased_kernel& kernel, const geometry& shape, void** arguments,
            host_kernel* code = nullptr, simt::observer* watcher = nullptr);

  /// Runs the blocks that `next_block` gives, until it gives none.
  void run(function_ref<std::optional<std::int64_t>()> next_block);

  /// The scheduler whose kernel is executing on this host thread, or null.
  static scheduler* running() { return executing; }

  // The rest is called from within a kernel.

  int thread() const { return current_; }
  simt::lane_group this_lane() const { return simt::lane_group::of_thread(current_); }
  int barrier(bool vote, simt::code_site site);
  std::uint64_t warp_collective(const simt::warp::request& request);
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

  /// Tells the observer of an access by the running thread. The space is found from the address.
  void report(const void* address, std::size_t size, simt::access_form form, simt::code_site site);
  void report_misaligned(std::uintptr_t address, std::size_t alignment, simt::code_site site);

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
  void warn_of_absent_source(const simt::warp::request& request);
  bool unblock();

  static constinit inline thread_local scheduler* executing = nullptr;

  erased_kernel kernel_;
  const geometry& shape_;
  void** arguments_;
  host_kernel* code_;
  simt::observer* observer_;
  simt::lane_addresses addresses_{};
  bool reporting_ = false;  // the tracer may run the experiment's own, instrumented, functions
  const program_layout* program_;  // only for an observer, since it takes a while to read
  fiber_pool& fibers_;
  std::exception_ptr failure_;

  int threads_;
  std::pmr::vector<uint3> indices_;
  std::pmr::vector<int> fiber_of_;
  std::pmr::vector<simt::warp> warps_;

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
  std::vector<simt::code_site> warned_;
};

}  // namespace cuvette::detail::cpu
