#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "device/timer.hpp"

// What a device's records of its own work mean. It needs no CUDA, so that it is tested without.
namespace cuvette::detail::backend {

enum class activity_kind : std::uint8_t {
  kernel,
  transfer,  ///< a copy or a memset
  graph,     ///< a kernel within one, which serial tracing cannot time
  prelude,   ///< these two are the timer's own kernels, before and after each piece of work
  epilogue
};

struct activity {
  activity_kind kind = activity_kind::kernel;
  std::int64_t start = 0;  ///< in nanoseconds
  std::int64_t end = 0;
  std::uint32_t stream = 0;
  std::int64_t blocks = 0;  ///< of a kernel
};

/// What one piece of work did, by time of start. It may be empty.
using activities = std::vector<activity>;

/// The records between each prelude and its epilogue.
std::vector<activities> split_into_pieces(activities records);

/// From the first start to the last end, of at least one.
double first_to_last_ns(const activities& piece);

work_shape shape_of(const activities& piece);

/// Tracing that lets kernels overlap costs each block some time, and tracing that does not widens
/// the gaps. So this is the chain as the first saw it, with its heavy kernels as the second did.
/// `floor_difference_ns` is how much longer the second reads an empty kernel.
double chain_ns(const activities& concurrent, const activities& serial, double floor_difference_ns);

/// By how much a piece may differ in another process, at 95 %.
double scatter_ns(const activities& piece);

}  // namespace cuvette::detail::backend
