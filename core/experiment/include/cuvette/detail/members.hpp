#pragma once

#include <cuvette/detail/buffer_spec.hpp>

#include <cstring>
#include <new>
#include <utility>

// Finds the numbers in a struct by initializing it with one marked member at a time. Unlike a
// structured binding, that flattens arrays and inner structs, and is an error for no type.
namespace cuvette::detail {

template <class T>
concept undivided =
    std::is_trivially_copyable_v<T> && (!std::is_aggregate_v<T> || std::is_union_v<T>);

/// Becomes a member whose bytes all equal `byte`, which is 0 or 1 so that it suits a bool.
struct member_marker {
  unsigned char byte = 0;
  member_type* note = nullptr;
  std::size_t* size = nullptr;

  template <undivided T>
  operator T() const {
    note->scalar = scalar_of<T>();
    *size = sizeof(T);
    unsigned char bytes[sizeof(T)];
    std::memset(bytes, byte, sizeof bytes);
    return __builtin_bit_cast(T, bytes);  // which, unlike a copy, can make an anonymous union
  }
};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

template <class T, class... Markers>
concept built_from = requires { T{Markers{}...}; };
template <class T, class... Markers>
concept has_member_beyond = requires { T{Markers{}..., {}}; };

inline constexpr std::size_t most_members = 64;

/// 0 if there are too many, or one that a marker cannot become.
template <class T, class... Markers>
constexpr std::size_t count_members() {
  if constexpr (sizeof...(Markers) > most_members) {
    return 0;
  } else if constexpr (built_from<T, Markers..., member_marker>) {
    return count_members<T, Markers..., member_marker>();
  } else {
    return has_member_beyond<T, Markers...> ? 0 : sizeof...(Markers);
  }
}

template <class T, std::size_t... I>
void build_marked(void* image, std::size_t marked, member_type* notes, std::size_t* sizes,
                  std::index_sequence<I...>) {
  ::new (image) T{member_marker{I == marked, notes + I, sizes + I}...};
}

#pragma GCC diagnostic pop

/// Where `size` bytes of 1 begin, from `start` on; `length` if nowhere.
inline std::size_t find_mark(const unsigned char* image, std::size_t length, std::size_t start,
                             std::size_t size) {
  for (std::size_t at = start, run = 0; at < length; ++at) {
    run = image[at] == 1 ? run + 1 : 0;
    if (run == size) return at + 1 - size;
  }
  return length;
}

template <class T, std::size_t Count>
struct member_list {
  member_list() {
    std::size_t sizes[Count]{};
    std::size_t end = 0;
    for (std::size_t i = 0; i < Count; ++i) {
      alignas(T) unsigned char image[sizeof(T)]{};
      build_marked<T>(image, i, members, sizes, std::make_index_sequence<Count>{});
      if (sizes[i] != members[i].scalar.size) members[i].scalar = {number_kind::opaque, sizes[i]};
      members[i].offset = find_mark(image, sizeof(T), end, sizes[i]);
      // A bit-field cannot hold its mark.
      if (members[i].offset == sizeof(T)) return;
      end = members[i].offset + sizes[i];
    }
    found = Count;
  }

  member_type members[Count]{};
  std::size_t found = 0;
};

template <class T>
span<const member_type> members_of() {
  if constexpr (scalar_of<T>().kind == number_kind::opaque && std::is_class_v<T> &&
                std::is_aggregate_v<T>) {
    if constexpr (constexpr std::size_t count = count_members<T>(); count > 0) {
      static const member_list<T, count> list;
      return {list.members, list.found};
    }
  }
  return {};
}

}  // namespace cuvette::detail
