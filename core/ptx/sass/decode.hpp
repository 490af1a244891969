#pragma once

#include <string_view>
#include <vector>

#include "ptx/syntax/types.hpp"
#include "results/machine_code.hpp"

// Reads as much of machine code as its timing needs. NVIDIA documents none of the encoding; it was
// read off what nvdisasm prints for sm_80 and sm_90.
namespace cuvette::detail::ptx::sass {

enum class control : u8 { next, branch, call, leave, indirect };

struct instruction {
  results::machine_instruction timing;
  control flow = control::next;
  std::size_t target = 0;  ///< of a branch or a call, as an index
  bool is_guarded = false;
  bool is_move = false;
  bool counts_lanes = false;  ///< an atomic increment that takes a whole warp's at once
};

bool can_decode(int architecture);

std::vector<instruction> decode(std::string_view bytes, int architecture);

}  // namespace cuvette::detail::ptx::sass
