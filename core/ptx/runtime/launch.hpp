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
operation prepare_launch(const launch_request& request, void** arguments);

/// The same for the runtime's functions: it throws a `status`, and notes the refusal.
operation checked_launch(const void* kernel, dim3 grid, dim3 block, void** arguments,
                         std::size_t shared_bytes, bool cooperative = false, extent cluster = {});

/// The latest, unless the program has asked for its last error since.
inline std::optional<launch_refusal>& unread_refusal() {
  return lasting<std::optional<launch_refusal>>();
}

}  // namespace cuvette::detail::ptx
