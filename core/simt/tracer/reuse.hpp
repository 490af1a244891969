#pragma once

#include "simt/tracer/footprint.hpp"

namespace cuvette::detail::simt {

/// The lines that one block touches. An executor runs its warps one after another, but on a GPU
/// they advance side by side, so each warp counts its steps and the history is read in that order.
class line_history {
 public:
  void add(int warp, std::size_t access, std::span<const line_touch> lines);

  /// At a barrier.
  void bring_in_step();

  /// Adds to each access what it touches first, and how long ago it touched the rest.
  void settle(std::vector<results::access_trace>& accesses);

 private:
  struct step {
    std::uint32_t time, access;
    std::uint32_t first, count;  // among the touches
  };

  std::array<std::uint32_t, 32> clocks_{};
  std::vector<step> steps_;
  std::vector<line_touch> touches_;
};

}  // namespace cuvette::detail::simt
