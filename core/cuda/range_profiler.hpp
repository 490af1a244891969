#pragma once

#include <cuvette/detail/function_ref.hpp>

#include "metrics/chip.hpp"

// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st;
struct CUpti_RangeProfiler_Object;
// NOLINTEND(readability-identifier-naming)

// Defined only if the toolkit has the range profiler.
namespace cuvette::detail::cuda {

enum class range_kind : std::uint8_t {
  /// CUPTI sets its ends itself, tightly around the one kernel that the work launches.
  kernel,
  /// Kernels, copies and graphs on any streams. The host sets its ends, so on an H100 it also has
  /// some 50 µs in which the device waits. They change no count, but thin out every rate.
  all_work
};

/// Holds the GPU's counters while it lives, and collects one range with them. The hardware counts
/// a few things at a time, so the caller repeats the range's work in several passes.
class range_profiler {
 public:
  /// `configuration` is for `names`, and must outlive it.
  range_profiler(CUctx_st* context, const std::vector<std::string>& names,
                 const metrics::image& configuration, range_kind kind);

  /// Counts what `work` does on the device. Returns whether that was the last pass.
  bool count_pass(function_ref<void()> work);

  /// After the last pass.
  const metrics::image& collect();

 private:
  struct closer {
    void operator()(CUpti_RangeProfiler_Object* profiler) const noexcept;
  };

  void make_room_for(const std::vector<std::string>& names);

  range_kind kind_;
  metrics::image collected_;  // first, since CUPTI writes to it until the profiler is closed
  std::unique_ptr<CUpti_RangeProfiler_Object, closer> profiler_;
};

}  // namespace cuvette::detail::cuda
