#pragma once

#include "ptx/syntax/module.hpp"

namespace cuvette::detail::ptx {

enum class operand_kind : u8 {
  reg,
  number,
  variable,  ///< of this function
  label,
  symbol,   ///< of the module, a special register, or `_`
  address,  ///< `[…]`
  vector,   ///< `{…}`, `(…)`, `a|b`, or the halves of a register of 128 bits
  targets   ///< of an indirect branch
};

struct operand {
  operand_kind kind = operand_kind::symbol;
  std::string_view name{};
  u32 index = 0;     ///< of a register, a variable, or the statement behind a label
  literal number{};  ///< or the offset that is added to the rest
  bool negated = false;
  std::vector<operand> parts{};
};

/// A place in the source. One that was inlined has the place of its call as its parent.
struct source_position {
  static constexpr u32 none = 0;  ///< the index of the unknown place

  u32 file = 0, line = 0, column = 0;
  u32 parent = none;
  bool is_vague = false;  ///< the compiler gave none, so it is that of the statement before
};

struct statement {
  std::string_view opcode;  ///< with its modifiers
  std::vector<operand> operands;
  std::optional<operand> guard;
  u32 position = source_position::none;
};

/// A function's statements, with all names resolved that its own scopes declare.
struct function_body {
  std::vector<statement> statements;
  std::vector<type> registers;
  std::vector<variable> variables;  ///< its results, its parameters, and then the rest
  std::vector<source_position> positions{1};
};

/// Throws `unsupported`, with the line, if it cannot be read.
function_body read_body(const module& file, const function& owner);

}  // namespace cuvette::detail::ptx
