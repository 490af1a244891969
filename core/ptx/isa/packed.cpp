// The SIMD video instructions, behind intrinsics such as `__vsadu4`: arithmetic on the bytes or the
// halves of a word. Forms that pick single parts of an operand are refused.

#include <algorithm>
#include <cstdlib>

#include "ptx/isa/opcodes.hpp"

namespace cuvette::detail::ptx {
namespace {

enum packed_form : u8 {
  signed_result = 1,
  signed_first = 2,
  signed_second = 4,
  saturates = 8,
  accumulates = 16,
  in_bytes = 32
};

s32 part_of(u32 word, u32 shift, u32 bits, bool is_signed) {
  const u32 top = word << (32 - bits - shift);
  return is_signed ? static_cast<s32>(top) >> (32 - bits) : static_cast<s32>(top >> (32 - bits));
}

template <class Meaning>
u32 on_parts(u32 x, u32 y, u32 total, u32 form) {
  const u32 bits = (form & in_bytes) != 0 ? 8 : 16;
  const s32 mask = (1 << bits) - 1;
  const s32 least = (form & signed_result) != 0 ? -(1 << (bits - 1)) : 0;
  u32 merged = 0;
  for (u32 shift = 0; shift < 32; shift += bits) {
    const s32 part = Meaning{}(part_of(x, shift, bits, (form & signed_first) != 0),
                               part_of(y, shift, bits, (form & signed_second) != 0));
    const s32 kept = (form & saturates) != 0 ? std::clamp(part, least, least + mask) : part;
    merged |= static_cast<u32>(kept & mask) << shift;
    total += static_cast<u32>(part);
  }
  return (form & accumulates) != 0 ? total : merged;
}

template <class Meaning>
void decode_packed(builder& b) {
  u32 form = b.name().ends_with('4') ? in_bytes : 0;
  for (const packed_form sign : {signed_result, signed_first, signed_second}) {
    const type its = b.take_type();
    require(its == type_of<u32> || its == type_of<s32>);
    if (its.is_signed()) form |= sign;
  }
  form |= b.take("sat") ? saturates : b.take("add") ? accumulates : 0;
  b.assign(b.compute([](u32 x, u32 y, u32 z, u32 how) { return on_parts<Meaning>(x, y, z, how); },
                     b.read(1, b32), b.read(2, b32), b.read(3, b32), b.constant(form)));
}

template <class Meaning>
auto packed(Meaning /*lambda*/) {
  return decode_packed<Meaning>;
}

}  // namespace

void add_packed_opcodes(opcode_table& table) {
  table["vadd2"] = table["vadd4"] = packed([](s32 x, s32 y) { return x + y; });
  table["vsub2"] = table["vsub4"] = packed([](s32 x, s32 y) { return x - y; });
  table["vmin2"] = table["vmin4"] = packed([](s32 x, s32 y) { return std::min(x, y); });
  table["vmax2"] = table["vmax4"] = packed([](s32 x, s32 y) { return std::max(x, y); });
  table["vabsdiff2"] = table["vabsdiff4"] = packed([](s32 x, s32 y) { return std::abs(x - y); });
  // A half is rounded away from zero.
  table["vavrg2"] = table["vavrg4"] =
      packed([](s32 x, s32 y) { return (x + y + (x + y >= 0 ? 1 : 0)) >> 1; });
}

}  // namespace cuvette::detail::ptx
