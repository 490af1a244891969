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

/// The base plus the offset, in 64 bits.
value whole_address(builder& b, const operand& brackets, state_space space);

/// From the old value and the operand of an atomic, the new value.
using combination = u64 (*)(u64 old, u64 operand, simt::memory_space where);

/// Takes the operation, such as `.add`.
combination take_combination(builder& b, type its);

/// The same in two steps. The second gives null if the type lacks the operation.
int take_operation(builder& b);
combination combination_of(int operation, type its);

/// Makes an instruction wait until all lanes of the warp are there, as `.sync.aligned` asks.
instruction& make_collective(instruction& made);
const char* lacks_lanes(const context& c, const instruction& in);

/// A collective access is one step of its warp, and so orders the lanes' accesses around it.
void order_lanes(const context& c);

template <handler Run>
void in_step(context& c, const instruction& in) {
  order_lanes(c);
  Run(c, in);
  order_lanes(c);
}

}  // namespace cuvette::detail::ptx
