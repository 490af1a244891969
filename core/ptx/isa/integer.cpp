#include <algorithm>
#include <cstdlib>
#include <limits>

#include "ptx/isa/opcodes.hpp"
#include "ptx/machine/grid.hpp"

namespace cuvette::detail::ptx {
namespace {

template <class T>
using twice = std::conditional_t<
    sizeof(T) == 8, std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
    std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, s64, u64>,
                       std::conditional_t<std::is_signed_v<T>, s32, u32>>>;

s32 saturated(s64 x) { return static_cast<s32>(std::clamp<s64>(x, INT32_MIN, INT32_MAX)); }

value sum(builder& b, value x, value y) {
  with_word(x.its,
            [&]<class T>(T) { x.where = b.compute([](T a, T c) { return a + c; }, x, y).where; });
  return x;
}

/// Notes how large `x * y + z` is before it is cut to 32 bits.
void note_index(context& c, const instruction& in) {
  for_each_lane(c.mask, [&](int lane) {
    const auto term = [&](int i) {
      // Only a constant that is added to an unsigned index can be meant as negative.
      const bool is_signed = in.mode == 31 || i == 2 || in.source(i) < 0;
      return is_signed ? static_cast<double>(c.get<s32>(in.source(i), lane))
                       : c.get<u32>(in.source(i), lane);
    };
    const double size = term(0) * term(1) + term(2);
    const double share = size / static_cast<double>(u64{1} << in.mode);
    // An unsigned sum that wraps may be a subtraction.
    if (share > c.launch.options.index->share && (in.mode == 31 || in.offset == 0))
      *c.launch.options.index = {size, share, c.call.site_of(in)};
  });
}

void watch_index(builder& b, type its) {
  if (b.index_bits() == 0 || its.bits != 32 || its.pair) return;
  const bool adds = b.name() == "add";
  const value second = b.read(2, its);
  const value factor = adds                ? b.constant(1)
                       : b.name() == "shl" ? b.compute([](u32 n) { return 1U << n % 32; }, second)
                                           : second;
  const value addend = adds ? second : b.name() == "mad" ? b.read(3, its) : b.constant(0);
  instruction& made = b.emit(note_index, {}, {b.read(1, its), factor, addend});
  made.mode = b.index_bits();
  made.offset = adds ? 1 : 0;
}

/// `x + y` or `x - y`, with the carry going in for the opcodes that end in c, and out for `.cc`.
void add_with_carry(builder& b, value x, value y, bool subtracts) {
  const value in = b.name().ends_with('c') ? b.carry() : b.constant(0, pred);
  const bool carries_out = b.take("cc");
  with_word(x.its, [&]<class T>(T) {
    b.assign(subtracts
                 ? b.compute([](T a, T c, bool borrow) { return a - c - T{borrow}; }, x, y, in)
                 : b.compute([](T a, T c, bool carry) { return a + c + T{carry}; }, x, y, in));
    if (!carries_out) return;
    b.assign_carry(
        subtracts
            ? b.compute([](T a, T c, bool borrow) { return borrow ? a <= c : a < c; }, x, y, in)
            : b.compute([](T a, T c, bool carry) { return carry ? a + c + 1 <= a : a + c < a; }, x,
                        y, in));
  });
}

/// Applies a lambda to both halves of `s16x2` or `u16x2`.
template <class T, class Meaning>
void define_on_halves(builder& b, Meaning /*lambda*/) {
  b.define([](u32 x, u32 y) {
    const auto half = [&](int shift) {
      return u32{static_cast<u16>(
                 Meaning{}(static_cast<T>(x >> shift), static_cast<T>(y >> shift)))}
             << shift;
    };
    return half(0) | half(16);
  });
}

void decode_add(builder& b, type its) {
  const bool subtracts = b.name().starts_with("sub");
  watch_index(b, its);
  if (its.pair) {
    require(!subtracts);
    define_on_halves<u16>(b, [](u16 x, u16 y) { return x + y; });
  } else if (its == type_of<s32> && b.take("sat")) {
    subtracts ? b.define([](s32 x, s32 y) { return saturated(s64{x} - y); })
              : b.define([](s32 x, s32 y) { return saturated(s64{x} + y); });
  } else if (b.name().ends_with('c') || b.has("cc")) {
    add_with_carry(b, b.read(1, its), b.read(2, its), subtracts);
  } else if (subtracts) {
    with_word(its, [&]<class T>(T) { b.define([](T x, T y) { return x - y; }); });
  } else {
    const u64 tag = b.object_tag();
    b.assign(
        sum(b, b.read(1, its), tag != 0 ? b.constant(b.number(2) + tag, its) : b.read(2, its)));
  }
}

value product(builder& b, type its) {
  value made;
  const bool is_24 = b.name().ends_with("24");
  const int part = b.take_one({"lo", "hi", "wide"});
  require(part >= 0 && !its.pair);
  if (is_24) {
    with_type<u32, s32>(its, [&]<class T>(T) {
      made = b.compute(
          [](T x, T y, u32 shift) {
            const auto low = [](T a) {
              return twice<T>{static_cast<T>(static_cast<u32>(a) << 8) >> 8};
            };
            return static_cast<T>(low(x) * low(y) >> shift);
          },
          b.read(1, its), b.read(2, its), b.constant(part == 0 ? 0 : 16));
    });
  } else if (part == 0) {
    watch_index(b, its);
    with_word(its, [&]<class T>(T) { made = b.evaluate([](T x, T y) { return x * y; }); });
  } else if (part == 1) {
    with_integer(its, [&]<class T>(T) {
      made = b.evaluate([](T x, T y) { return static_cast<T>(twice<T>{x} * y >> 8 * sizeof(T)); });
    });
  } else {
    with_type<u16, s16, u32, s32>(
        its, [&]<class T>(T) { made = b.evaluate([](T x, T y) { return twice<T>{x} * y; }); });
  }
  return made;
}

void decode_multiply(builder& b, type its) { b.assign(product(b, its)); }

void decode_multiply_add(builder& b, type its) {
  const value x = product(b, its);
  const value y = b.read(3, x.its);
  if (its == type_of<s32> && b.take("sat")) {
    b.assign(b.compute([](s32 a, s32 c) { return saturated(s64{a} + c); }, x, y));
  } else if (b.name() == "madc" || b.has("cc")) {
    add_with_carry(b, x, y, false);
  } else {
    b.assign(sum(b, x, y));
  }
}

// A GPU does not trap on a division by zero.
void decode_division(builder& b, type its) {
  with_integer(its, [&]<class T>(T) {
    if (b.name() == "div") {
      b.define([](T x, T y) {
        if (y == 0) return static_cast<T>(-1);
        return static_cast<T>(
            std::is_signed_v<T> && y == static_cast<T>(-1) ? 0 - static_cast<u64>(x) : x / y);
      });
    } else {
      b.define([](T x, T y) {
        return static_cast<T>(y == 0                                           ? -1
                              : std::is_signed_v<T> && y == static_cast<T>(-1) ? 0
                                                                               : x % y);
      });
    }
  });
}

void decode_extreme(builder& b, type its) {
  const bool least = b.name() == "min";
  const bool relu = its.is_signed() && b.take("relu");
  const auto choose = [&]<class T>(T, const auto& define) {
    if (relu) {
      least ? define([](T x, T y) { return std::max<T>(std::min(x, y), 0); })
            : define([](T x, T y) { return std::max<T>(std::max(x, y), 0); });
    } else {
      least ? define([](T x, T y) { return std::min(x, y); })
            : define([](T x, T y) { return std::max(x, y); });
    }
  };
  if (its.pair) {
    with_type<u16, s16>({its.kind, 16}, [&]<class T>(T one) {
      choose(one, [&](auto meaning) { define_on_halves<T>(b, meaning); });
    });
  } else {
    with_integer(its, [&](auto one) { choose(one, [&](auto meaning) { b.define(meaning); }); });
  }
}

void decode_sign(builder& b, type its) {
  with_type<s16, s32, s64>(its, [&]<class T>(T) {
    b.name() == "neg"
        ? b.define([](T x) { return static_cast<T>(0 - static_cast<word_of<T>>(x)); })
        : b.define([](T x) { return x < 0 ? static_cast<T>(0 - static_cast<word_of<T>>(x)) : x; });
  });
}

void decode_absolute_difference(builder& b, type its) {
  with_integer(its, [&]<class T>(T) {
    b.define([](T x, T y, word_of<T> z) {
      return z + static_cast<word_of<T>>(std::max(x, y)) - static_cast<word_of<T>>(std::min(x, y));
    });
  });
}

/// `dp4a` and `dp2a`. The last source has the signs of the first two, and where their parts start.
void decode_dot_product(builder& b, type its) {
  const bool second_signed = b.take_type().is_signed();
  const int half = b.name() == "dp2a" ? b.take_one({"lo", "hi"}) : 0;
  require(half >= 0);
  const u32 form = (its.is_signed() ? 1 : 0) | (second_signed ? 2 : 0) |
                   (b.name() == "dp2a" ? 4 : 0) | half << 3;
  b.assign(b.compute(
      [](u32 x, u32 y, u32 total, u32 how) {
        const auto part = [](u32 all, u32 index, u32 bits, bool is_signed) {
          const u32 top = all << (32 - bits - index * bits);
          return is_signed ? static_cast<u32>(static_cast<s32>(top) >> (32 - bits))
                           : top >> (32 - bits);
        };
        const u32 count = (how & 4) != 0 ? 2 : 4;
        for (u32 i = 0; i < count; ++i)
          total += part(x, i, 32 / count, (how & 1) != 0) *
                   part(y, i + 2 * (how >> 3), 8, (how & 2) != 0);
        return total;
      },
      b.read(1, b32), b.read(2, b32), b.read(3, b32), b.constant(form)));
}

void decode_shift(builder& b, type its) {
  if (b.name() == "shl") {
    watch_index(b, its);
    with_word(its, [&]<class T>(T) {
      b.define([](T x, u32 n) { return n < 8 * sizeof(T) ? x << n : 0; });
    });
    return;
  }
  with_integer(its, [&]<class T>(T) {
    b.define([](T x, u32 n) {
      constexpr u32 top = 8 * sizeof(T) - 1;
      return static_cast<T>(std::is_signed_v<T> || n <= top ? x >> std::min(n, top) : 0);
    });
  });
}

/// Several opcodes serve reals too.
template <void (*Decode)(builder&, type)>
void on_integers(builder& b) {
  b.peek_type().is_integer() ? Decode(b, b.take_type()) : decode_real_arithmetic(b);
}

}  // namespace

void add_integer_opcodes(opcode_table& table) {
  for (const char* name : {"add", "addc", "sub", "subc"}) table[name] = on_integers<decode_add>;
  for (const char* name : {"mad", "madc", "mad24"}) table[name] = on_integers<decode_multiply_add>;
  table["mul"] = table["mul24"] = on_integers<decode_multiply>;
  table["div"] = table["rem"] = on_integers<decode_division>;
  table["min"] = table["max"] = on_integers<decode_extreme>;
  table["abs"] = table["neg"] = on_integers<decode_sign>;
  table["sad"] = on_integers<decode_absolute_difference>;
  table["dp4a"] = table["dp2a"] = on_integers<decode_dot_product>;
  table["shl"] = table["shr"] = on_integers<decode_shift>;
}

}  // namespace cuvette::detail::ptx
