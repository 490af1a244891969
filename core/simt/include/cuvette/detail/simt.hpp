#pragma once

#include <cstdint>

// The words of the SIMT model that kernels on the CPU backend are compiled with.
namespace cuvette::detail::simt {

enum class warp_operation : std::uint8_t {
  sync,
  shuffle,
  ballot,
  active_mask,
  match,
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor
};

enum class memory_operation : std::uint8_t {
  load,
  store,
  atomic_update,
  atomic_exchange,
  compare_and_swap,
  atomic_reduction  ///< an update whose thread does not look at the old value
};

/// The threads for which an atomic is atomic, or a fence orders. An executor turns a cluster
/// into one of the others before it tells of an access.
enum class memory_scope : std::uint8_t { block, device, cluster };

}  // namespace cuvette::detail::simt
