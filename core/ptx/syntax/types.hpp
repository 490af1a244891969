#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cuvette::detail::ptx {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s8 = std::int8_t;
using s16 = std::int16_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

enum class type_kind : u8 {
  predicate,
  bits,
  unsigned_integer,
  signed_integer,
  real,  ///< `f32` and `f64`
  half,
  bfloat,
  tf32,
  e4m3,
  e5m2
};

struct type {
  type_kind kind = type_kind::bits;
  u8 bits = 32;       ///< of both halves of a pair
  bool pair = false;  ///< such as `f16x2`

  bool is_signed() const { return kind == type_kind::signed_integer; }
  bool is_integer() const { return kind >= type_kind::bits && kind <= type_kind::signed_integer; }
  bool is_narrow_real() const { return kind > type_kind::real; }
  std::size_t bytes() const { return bits / 8; }

  bool operator==(const type&) const = default;
};

inline constexpr type b32{type_kind::bits, 32};
inline constexpr type b64{type_kind::bits, 64};
inline constexpr type f16{type_kind::half, 16};
inline constexpr type f32{type_kind::real, 32};
inline constexpr type f64{type_kind::real, 64};
inline constexpr type pred{type_kind::predicate, 1};

/// From "u32" and the like.
std::optional<type> type_named(std::string_view name);

enum class state_space : u8 { generic, global, constant, shared, local, parameter };

/// From "shared", "shared::cta" and the like.
std::optional<state_space> space_named(std::string_view name);

}  // namespace cuvette::detail::ptx
