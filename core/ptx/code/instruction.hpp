#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <vector>

#include "ptx/syntax/body.hpp"
#include "simt/events.hpp"

// Decoded code. A statement of PTX becomes one instruction, or a few simple ones.
namespace cuvette::detail::ptx {

using simt::for_each_lane;
using simt::warp_size;

inline constexpr unsigned all_lanes = ~0U;

/// One register of a warp. Predicates are 0 or all ones. Values of 8 and 16 bits have a word each,
/// and those of 64 bits take two rows.
struct alignas(64) row {
  std::array<u32, warp_size> words;
};

/// A register's byte offset among its call's rows or, below zero, a constant's among its routine's.
/// While a routine is decoded, registers go by their numbers.
using slot = s32;

struct context;
struct instruction;
using handler = void (*)(context&, const instruction&);

/// What the scheduler does with an instruction.
enum class flow : u8 {
  next,
  branch,
  indexed_branch,
  call,
  leave,  ///< returns to the caller
  exit,
  await,   ///< makes way until what it awaits is so, and then runs
  meet,    ///< waits for lanes of its warp, and then runs
  barrier  ///< waits for warps of its block, and then runs
};

/// What an instruction does with its sources, beyond working out its targets from all of them.
enum class value_role : u8 {
  none,
  moves,
  selects,   ///< the first or the second, by the third
  conjoins,  ///< two predicates, of which a false one decides
  disjoins,  ///< likewise a true one
  stores,
  accumulates  ///< into its targets, beyond the instruction's end
};

/// The registers of an instruction that has many. Its handler may keep more in a derived class.
struct extension {
  extension() = default;
  extension(const extension&) = delete;
  extension& operator=(const extension&) = delete;
  virtual ~extension() = default;

  std::vector<slot> targets, sources;
};

struct instruction {
  static constexpr slot unguarded = INT32_MIN;

  handler run = nullptr;
  slot guard = unguarded;
  bool guard_negated = false;
  flow next = flow::next;
  u8 targets = 0;  ///< the first operands are written
  u8 count = 0;
  std::array<slot, 11> operands{};
  u32 position = 0;  ///< among its routine's

  // What these mean is up to the handler.
  s64 offset = 0;
  u32 mode = 0;
  simt::access_form form{};
  type element{};
  state_space space = state_space::generic;
  bool narrow_address = false;  ///< its base has 32 bits
  value_role role = value_role::none;
  simt::warp_operation meeting{};
  bool in_library = false;          ///< it was written in a header of NVIDIA's or Cuvette's
  bool is_usually_wrapped = false;  ///< in a function of its own, since it takes inline PTX
  bool may_be_speculated =
      false;               ///< a load that the optimizer may have taken from under its guard
  u8 dropped_targets = 0;  ///< a bit for each part of a vector that was loaded only to fill it
  extension* more = nullptr;
  const char* (*awaited)(const context&, const instruction&) = nullptr;  ///< gives what it lacks
  union {
    handler inner = nullptr;
    u64 (*combine)(u64 old, u64 operand, simt::memory_space where);
  };

  slot source(int index) const { return operands[targets + index]; }
  int sources() const { return count - targets; }

  template <class Visit>
  void for_each_target(const Visit& visit) const {
    for (int i = 0; i < targets; ++i) visit(operands[i]);
    if (more != nullptr) std::ranges::for_each(more->targets, visit);
  }

  template <class Visit>
  void for_each_source(const Visit& visit) const {
    for (int i = targets; i < count; ++i) visit(operands[i]);
    if (more != nullptr) std::ranges::for_each(more->sources, visit);
  }
};

/// A variable in a call's local memory.
struct local_span {
  u32 offset = 0;
  u32 size = 0;
};

struct call_site {
  const function* callee;  ///< null if a register has its address
  std::vector<local_span> results, arguments;
};

/// A decoded function.
struct routine {
  const function* source = nullptr;
  std::vector<instruction> code;
  std::vector<row> constants;
  std::size_t rows = 0;
  std::vector<source_position> positions;

  /// Each statement's first instruction, and its opcode within the module's text.
  std::vector<std::pair<u32, std::string_view>> origins;

  // A thread's local memory holds its arrays, and then the parameters of calls.
  u32 local_bytes = 0;
  std::vector<local_span> objects;  ///< what a local address may reach; it names one of these
  call_site own;                    ///< where its results and parameters lie

  std::vector<call_site> calls;
  std::vector<std::vector<u32>> branch_tables;
  std::vector<std::string> refusals;
  std::vector<std::unique_ptr<extension>> extensions;
};

/// Turns the numbers of registers into slots. Those whose lives do not overlap share one.
void allocate_registers(routine& made, const std::vector<type>& registers);

}  // namespace cuvette::detail::ptx
