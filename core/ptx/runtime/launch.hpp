#pragma once

#include "ptx/runtime/registry.hpp"
#include "ptx/runtime/timeline.hpp"

namespace cuvette::detail::ptx {

struct launch_request {
  kernel_record* kernel;
  geometry shape;
  bool cooperative = false;
  extent cluster{};
};

/// A launch beyond a limit.
struct launch_refusal {
  cudaError_t code;
  std::string reason;
  host_trace trace = host_trace::here();
};

/// Throws a `launch_refusal`, or `unsupported`. The arguments are copied.
operation prepare_launch(launch_request request, void** arguments);

/// The same for the runtime's functions: it throws a `status`, and notes the refusal.
operation checked_launch(const void* kernel, dim3 grid, dim3 block, void** arguments,
                         std::size_t shared_bytes, bool cooperative = false, extent cluster = {});

/// For each of the host's threads, those since it last asked for its last error: one for each
/// place.
using refusals_by_thread = std::deque<std::vector<launch_refusal>>;
inline refusals_by_thread& all_unread_refusals() { return lasting<refusals_by_thread>(); }

/// The calling thread's. It needs the runtime's lock.
inline std::vector<launch_refusal>& unread_refusals() {
  thread_local auto& own = all_unread_refusals().emplace_back();
  return own;
}

/// Notes the refusal, and throws its `status`.
[[noreturn]] void refuse_launch(launch_refusal cause, const void* kernel);

}  // namespace cuvette::detail::ptx
