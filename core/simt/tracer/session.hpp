#pragma once

#include <cuvette/detail/function_ref.hpp>

#include <cstdint>
#include <vector>

#include "results/launch_trace.hpp"
#include "simt/fault.hpp"

namespace cuvette::detail::simt {

/// Called before a block first reads or writes these bytes of a buffer.
using first_touch = function_ref<void(std::uintptr_t address, std::size_t size)>;

/// While one exists, an executor passes for a GPU of that many multiprocessors, and traces what
/// `record` runs. This is how the engine reaches an executor through the experiment's own code.
class trace_session {
 public:
  explicit trace_session(int multiprocessors);
  trace_session(const trace_session&) = delete;
  trace_session& operator=(const trace_session&) = delete;
  ~trace_session();

  /// Runs `work`, whose launches run only a sample of their blocks, and returns what they did.
  std::vector<results::launch_trace> record(first_touch before_access, function_ref<void()> work);

  bool names_lines = false;     ///< statements get their source lines, even where that is slow
  bool lists_code = false;      ///< traces get the text of the PTX, and the cubin
  bool runs_one_block = false;  ///< of each launch, since only their shapes matter

  /// If set, an executor that can do so runs the last block of each launch, and notes the 32-bit
  /// index that comes closest to its limit.
  bool watches_indices = false;
  struct {
    double size = 0;
    double share = 0;  ///< of the limit
    source_place place{};
  } index;

  // The rest is for executors.

  /// Null unless a session exists, and unless it is within `record`.
  static trace_session* current();
  static trace_session* recording();

  int multiprocessors() const { return multiprocessors_; }
  first_touch before_access() const { return before_access_; }
  std::size_t launches() const { return launches_.size(); }
  void add_launch(results::launch_trace launch) { launches_.push_back(std::move(launch)); }

  /// Records a copy, or a fill if `from` is 0. Returns whether it is still to be carried out, which
  /// a large one is not.
  bool add_transfer(std::uintptr_t from, std::size_t bytes);

 private:
  int multiprocessors_;
  first_touch before_access_;
  std::vector<results::launch_trace> launches_;
};

}  // namespace cuvette::detail::simt
