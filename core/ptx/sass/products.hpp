#pragma once

#include <span>

#include "ptx/sass/decode.hpp"

// Statements that multiply matrices on the tensor cores.
namespace cuvette::detail::ptx::sass {

bool is_product(std::string_view opcode);

/// For one warp, scaled to factors of 16 bits; FP64 stays as it is.
double multiply_adds(std::string_view opcode);

struct numbered_opcode {
  u32 line;  ///< of the PTX
  std::string_view opcode;
};

/// The line table may give a product's instruction to the statement that worked out an operand,
/// such as the descriptor of a `wgmma`. This gives it to a later product that is short of them.
void tie_to_products(std::span<instruction> code, std::span<const numbered_opcode> statements);

}  // namespace cuvette::detail::ptx::sass
