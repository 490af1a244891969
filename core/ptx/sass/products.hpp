#pragma once

#include <span>

#include "ptx/sass/weights.hpp"

// Statements that multiply matrices on the tensor cores.
namespace cuvette::detail::ptx::sass {

bool is_product(std::string_view opcode);

/// For one warp, scaled to factors of 16 bits; FP64 stays as it is.
double multiply_adds(std::string_view opcode);

/// The line table may give a product's instruction to a statement that builds its operands, and
/// that of a `wgmma` to another `wgmma`. But products keep their order, so each goes to the first
/// of those that have fewest. `in_order` has the statements by their place in the PTX.
void tie_to_products(std::span<instruction> code, std::span<const statement_runs> statements,
                     std::span<const int> in_order);

}  // namespace cuvette::detail::ptx::sass
