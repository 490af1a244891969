#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "ptx/code/instruction.hpp"

namespace cuvette::detail::ptx {

struct frame;
struct warp;
struct block;
class grid;

/// The word of a row that holds a `T`.
template <class T>
using word_of = std::conditional_t<sizeof(T) == 8, u64, u32>;

template <class T>
T from_word(word_of<T> word) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

/// A narrow integer is extended by its sign, as PTX does for a wider register.
template <class T>
word_of<T> to_word(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<word_of<T>>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return value ? ~0U : 0;
  } else {
    return static_cast<word_of<T>>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

/// 1 << lane, as a table, which compilers turn into vector code more readily than a shift.
inline constexpr auto lane_bits = [] {
  std::array<u32, warp_size> bits{};
  for (int lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

/// The lanes that run an instruction, and all that they can reach.
struct context {
  std::byte* rows;
  std::byte* constants;  ///< the end of them
  unsigned mask;
  frame& call;
  warp& own_warp;
  block& own_block;
  grid& launch;

  template <class Word>
  Word* words(slot which) const {
    return reinterpret_cast<Word*>((which < 0 ? constants : rows) + which);
  }

  template <class T>
  T get(slot which, int lane) const {
    return from_word<T>(words<word_of<T>>(which)[lane]);
  }

  template <class T>
  void set(slot which, int lane, T value) const {
    words<word_of<T>>(which)[lane] = to_word(value);
  }

  /// For a width that only the instruction knows.
  u64 get_bits(slot which, int lane, type its) const {
    return its.bits > 32 ? get<u64>(which, lane) : get<u32>(which, lane);
  }
  void set_bits(slot which, int lane, type its, u64 value) const {
    its.bits > 32 ? set(which, lane, value) : set(which, lane, static_cast<u32>(value));
  }

  /// The lanes in which a predicate holds.
  unsigned lanes_with(slot predicate) const {
    const u32* flags = words<u32>(predicate);
    u32 lanes = 0;
    for (int lane = 0; lane < warp_size; ++lane) lanes |= flags[lane] & lane_bits[lane];
    return lanes;
  }

  /// Sets the running lanes of a register.
  void blend(slot which, const u32* values) const;
  void blend(slot which, const u64* values) const;

  template <class T>
  void fill(slot which, T value) const {
    std::array<word_of<T>, warp_size> same;
    same.fill(to_word(value));
    blend(which, same.data());
  }
};

/// Makes a handler of a lambda from one lane's sources to its result. The lambda runs for idle
/// lanes too, on stale values, and so must not trap.
template <class Meaning, class Call = decltype(&Meaning::operator())>
struct lanewise;

template <class Meaning, class Result, class... Sources>
struct lanewise<Meaning, Result (Meaning::*)(Sources...) const> {
  using result = Result;

  static void run(context& c, const instruction& in) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      apply(c, in.operands[0], c.words<word_of<Sources>>(in.operands[I + 1])...);
    }(std::index_sequence_for<Sources...>{});
  }

  static void apply(const context& c, slot target, const word_of<Sources>*... sources) {
    alignas(64) word_of<Result> spare[warp_size];
    const bool whole = c.mask == all_lanes;
    word_of<Result>* out = whole ? c.words<word_of<Result>>(target) : spare;
    // Rows are the same or apart.
#pragma GCC ivdep
    for (int lane = 0; lane < warp_size; ++lane)
      out[lane] = to_word<Result>(Meaning{}(from_word<Sources>(sources[lane])...));
    if (!whole) c.blend(target, spare);
  }

  template <template <class...> class List>
  using sources_in = List<Sources...>;
};

}  // namespace cuvette::detail::ptx
