#pragma once

#include <algorithm>
#include <cstdint>

// How many blocks a multiprocessor holds at once, as CUDA's occupancy calculator has it.
namespace cuvette::detail::base {

struct multiprocessor_room {
  int architecture;  ///< 90 for sm_90
  std::int64_t warps;
  std::int64_t blocks;
  std::int64_t shared_bytes;
};

struct block_needs {
  std::int64_t threads;
  std::int64_t registers;  ///< of each thread
  std::int64_t shared_bytes;
};

enum class block_limit : std::uint8_t { threads, blocks, registers, shared_memory };

struct fitting_blocks {
  std::int64_t count;
  block_limit limit;
};

/// Of each block's shared memory, for the system.
constexpr int reserved_shared_bytes(int architecture) { return architecture >= 80 ? 1024 : 0; }

constexpr fitting_blocks blocks_that_fit(const multiprocessor_room& room,
                                         const block_needs& block) {
  const auto rounded_up = [](std::int64_t amount, std::int64_t unit) {
    return std::max<std::int64_t>((amount + unit - 1) / unit, 1) * unit;
  };
  const std::int64_t warps = rounded_up(block.threads, 32) / 32;
  // A warp's registers lie in one of four files.
  const std::int64_t warps_in_registers = 4 * (16384 / rounded_up(32 * block.registers, 256));
  const std::int64_t shared =
      rounded_up(block.shared_bytes + reserved_shared_bytes(room.architecture),
                 room.architecture >= 80 ? 128 : 256);
  return std::ranges::min({fitting_blocks{room.warps / warps, block_limit::threads},
                           {room.blocks, block_limit::blocks},
                           {warps_in_registers / warps, block_limit::registers},
                           {room.shared_bytes / shared, block_limit::shared_memory}},
                          {}, &fitting_blocks::count);
}

}  // namespace cuvette::detail::base
