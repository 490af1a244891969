#pragma once

#include "ptx/code/builder.hpp"

// What the opcodes that touch memory share.
namespace cuvette::detail::ptx {

/// Takes the order and the scope. `usual` is the order of a statement that names none.
simt::access_form take_form(builder& b, simt::memory_operation operation, simt::memory_order usual);

/// Takes hints about caches, with the operand that one of them has.
void drop_cache_hints(builder& b);

/// Emits an instruction whose first source is the base of `[base+offset]`.
instruction& emit_access(builder& b, handler run, const operand& brackets, state_space space,
                         std::span<const value> targets = {}, std::vector<value> sources = {});

/// From the old value and the operand of an atomic, the new value.
using combination = u64 (*)(u64 old, u64 operand, simt::memory_space where);

/// Takes the operation, such as `.add`.
combination take_combination(builder& b, type its);

}  // namespace cuvette::detail::ptx
