#pragma once

#include <optional>
#include <span>

#include "ptx/sass/decode.hpp"

namespace cuvette::detail::ptx::sass {

struct basic_block {
  std::size_t first = 0, end = 0;     ///< its instructions
  std::vector<std::size_t> before{};  ///< the blocks that lead to it, but for those that loop back
  std::size_t ways_on = 0;            ///< a call counts as one
  std::optional<std::size_t> loop{};  ///< the head of the innermost one that it is in
  std::optional<std::size_t> outer_loop{};  ///< for a head: that of the next one around it
  std::optional<std::size_t> loops_to{};

  /// An earlier block of its loop that always leads here, and is the only way here.
  std::optional<std::size_t> runs_with{};
};

/// The blocks that can be reached, each behind all that are `before` it.
std::vector<basic_block> find_blocks(std::span<const instruction> code);

}  // namespace cuvette::detail::ptx::sass
