#include <algorithm>

#include "ptx/isa/opcodes.hpp"

namespace cuvette::detail::ptx {
namespace {

template <class T>
constexpr u32 width_of = 8 * sizeof(T);

/// The lowest bits; all of them if there are not so many.
template <class T>
T low_bits(u32 count) {
  return count < width_of<T> ? (T{1} << count) - 1 : ~T{0};
}

/// Predicates are all ones or none, so they need no meaning of their own.
void decode_logic(builder& b) {
  const type its = b.take_type();
  require(its == pred || its.kind == type_kind::bits);
  with_word(its, [&]<class T>(T) {
    const value x = b.read(1, its);
    const value y = b.name() == "not" ? b.constant(~u64{0}, its) : b.read(2, its);
    const value made = b.name() == "and"  ? b.compute([](T p, T q) { return p & q; }, x, y)
                       : b.name() == "or" ? b.compute([](T p, T q) { return p | q; }, x, y)
                                          : b.compute([](T p, T q) { return p ^ q; }, x, y);
    if (its == pred && b.name() == "and") b.last().role = value_role::conjoins;
    if (its == pred && b.name() == "or") b.last().role = value_role::disjoins;
    b.assign({made.where, its});
  });
}

void decode_cnot(builder& b) {
  with_type<u16, u32, u64>(b.take_type(),
                           [&]<class T>(T) { b.define([](T x) { return T{x == 0}; }); });
}

void decode_lop3(builder& b) {
  require(b.take("b32"));
  b.define([](u32 x, u32 y, u32 z, u32 truth) {
    u32 result = 0;
    for (int i = 0; i < 8; ++i)
      result |= -(truth >> i & 1) & ((i & 4) != 0 ? x : ~x) & ((i & 2) != 0 ? y : ~y) &
                ((i & 1) != 0 ? z : ~z);
    return result;
  });
}

void decode_count(builder& b) {
  with_type<u32, u64>(b.take_type(), [&]<class T>(T) {
    b.name() == "popc" ? b.define([](T x) { return std::popcount(x); })
                       : b.define([](T x) { return std::countl_zero(x); });
  });
}

void decode_bfind(builder& b) {
  const value gives_shift = b.constant(b.take("shiftamt") ? 1 : 0);
  const type its = b.take_type();
  with_type<u32, s32, u64, s64>(its, [&]<class T>(T) {
    b.assign(b.compute(
        [](T x, bool shift) {
          const auto bits = static_cast<word_of<T>>(std::cmp_less(x, 0) ? ~x : x);
          const u32 zeros = std::countl_zero(bits);
          return bits == 0 ? ~0U : shift ? zeros : width_of<T> - 1 - zeros;
        },
        b.read(1, its), gives_shift));
  });
}

void decode_fns(builder& b) {
  require(b.take("b32"));
  b.define([](u32 mask, u32 base, s32 offset) {
    if (offset == 0) return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    s64 left = std::abs(s64{offset});
    for (u32 at = base; at < 32; at += offset > 0 ? 1 : -1) {
      if ((mask >> at & 1) != 0 && --left == 0) return at;
    }
    return ~0U;
  });
}

void decode_brev(builder& b) {
  with_type<u32, u64>(b.take_type(), [&]<class T>(T) {
    b.define([](T x) {
      T ones = ~T{0};
      for (u32 step = width_of<T> / 2; step > 0; step /= 2) {
        ones ^= ones << step;
        x = (x >> step & ones) | (x & ones) << step;
      }
      return x;
    });
  });
}

void decode_bfe(builder& b) {
  with_type<u32, s32, u64, s64>(b.take_type(), [&]<class T>(T) {
    using word = word_of<T>;
    b.define([](word x, u32 start, u32 length) {
      start &= 0xFF;
      length &= 0xFF;
      const u32 within = std::min(length, width_of<T> - std::min(start, width_of<T>));
      const bool negative = std::is_signed_v<T> && length != 0 &&
                            (x >> std::min(start + length - 1, width_of<T> - 1) & 1) != 0;
      return (x >> start % width_of<T> & low_bits<word>(within)) |
             (negative ? ~low_bits<word>(within) : 0);
    });
  });
}

void decode_bfi(builder& b) {
  with_type<u32, u64>(b.take_type(), [&]<class T>(T) {
    b.define([](T field, T x, u32 start, u32 length) {
      start &= 0xFF;
      if (start >= width_of<T>) return x;
      const T covered = low_bits<T>(length & 0xFF) << start;
      return (x & ~covered) | (field << start & covered);
    });
  });
}

/// A count of bits, which `.wrap` takes modulo 32 and `.clamp` cuts off at 32.
value bit_count(builder& b, std::size_t index, int mode) {
  require(mode >= 0);
  const value count = b.read(index, b32);
  return mode == 0 ? b.compute([](u32 n) { return n % 32; }, count)
                   : b.compute([](u32 n) { return std::min(n, 32U); }, count);
}

void decode_szext(builder& b) {
  const value count = bit_count(b, 2, b.take_one({"wrap", "clamp"}));
  with_type<u32, s32>(b.take_type(), [&]<class T>(T) {
    b.assign(b.compute(
        [](u32 x, u32 n) {
          return n == 0 ? 0 : static_cast<T>(x << (32 - n) % 32) >> (32 - n) % 32;
        },
        b.read(1, b32), count));
  });
}

void decode_bmsk(builder& b) {
  const int mode = b.take_one({"wrap", "clamp"});
  require(b.take("b32"));
  b.assign(
      b.compute([](u32 start, u32 n) { return low_bits<u32>(start + n) & ~low_bits<u32>(start); },
                bit_count(b, 1, mode), bit_count(b, 2, mode)));
}

void decode_funnel_shift(builder& b) {
  const int side = b.take_one({"l", "r"});
  require(side >= 0 && b.take("b32"));
  const value count = bit_count(b, 3, b.take_one({"wrap", "clamp"}));
  const value low = b.read(1, b32);
  const value high = b.read(2, b32);
  b.assign(
      side == 0
          ? b.compute([](u32 x, u32 y,
                         u32 n) { return static_cast<u32>((u64{y} << 32 | x) << n % 64 >> 32); },
                      low, high, count)
          : b.compute(
                [](u32 x, u32 y, u32 n) { return static_cast<u32>((u64{y} << 32 | x) >> n % 64); },
                low, high, count));
}

void decode_prmt(builder& b) {
  require(b.take("b32"));
  value selector = b.read(3, b32);
  // A named mode has four selectors, of which two bits choose.
  constexpr std::array<u64, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                     0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                     0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  if (const int mode = b.take_one({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"}); mode >= 0) {
    selector =
        b.compute([](u64 four, u32 choice) { return static_cast<u32>(four >> choice % 4 * 16); },
                  b.constant(modes[mode], b64), selector);
  }
  b.assign(b.compute(
      [](u32 x, u32 y, u32 choices) {
        u32 result = 0;
        for (int i = 0; i < 4; ++i) {
          const u32 choice = choices >> 4 * i;
          const u32 byte = ((choice & 4) != 0 ? y : x) >> choice % 4 * 8 & 0xFF;
          result |= ((choice & 8) != 0 ? (byte >> 7) * 0xFF : byte) << 8 * i;
        }
        return result;
      },
      b.read(1, b32), b.read(2, b32), selector));
}

}  // namespace

void add_bit_opcodes(opcode_table& table) {
  for (const char* name : {"and", "or", "xor", "not"}) table[name] = decode_logic;
  table["cnot"] = decode_cnot;
  table["lop3"] = decode_lop3;
  table["popc"] = table["clz"] = decode_count;
  table["bfind"] = decode_bfind;
  table["fns"] = decode_fns;
  table["brev"] = decode_brev;
  table["bfe"] = decode_bfe;
  table["bfi"] = decode_bfi;
  table["szext"] = decode_szext;
  table["bmsk"] = decode_bmsk;
  table["shf"] = decode_funnel_shift;
  table["prmt"] = decode_prmt;
}

}  // namespace cuvette::detail::ptx
