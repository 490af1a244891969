#include "sweep/build/occupancy.hpp"

#include <algorithm>
#include <array>

namespace cuvette::detail::sweep {
namespace {

struct multiprocessor {
  int architecture;
  std::int64_t warps;
  std::int64_t blocks;
  std::int64_t shared_kib;
};

// A table, since only a GPU can be asked for these.
constexpr std::array<multiprocessor, 15> multiprocessors{{{70, 64, 32, 96},
                                                          {72, 64, 32, 96},
                                                          {75, 32, 16, 64},
                                                          {80, 64, 32, 164},
                                                          {86, 48, 16, 100},
                                                          {87, 48, 16, 164},
                                                          {88, 48, 16, 100},
                                                          {89, 48, 24, 100},
                                                          {90, 64, 32, 228},
                                                          {100, 64, 32, 228},
                                                          {101, 48, 24, 228},
                                                          {103, 64, 32, 228},
                                                          {110, 48, 24, 228},
                                                          {120, 48, 24, 100},
                                                          {121, 48, 24, 100}}};

}  // namespace

std::optional<residency> residency_on(int architecture, const base::block_needs& block) {
  const auto* limits =
      std::ranges::find(multiprocessors, architecture, &multiprocessor::architecture);
  if (limits == multiprocessors.end()) return std::nullopt;
  const auto [blocks, limit] = base::blocks_that_fit(
      {architecture, limits->warps, limits->blocks, limits->shared_kib * 1024}, block);
  constexpr std::array names{"threads", "blocks", "registers", "shared memory"};
  const std::int64_t warps = blocks * ((block.threads + 31) / 32);
  return residency{blocks, static_cast<double>(warps) / static_cast<double>(limits->warps),
                   names.at(static_cast<std::size_t>(limit))};
}

}  // namespace cuvette::detail::sweep
