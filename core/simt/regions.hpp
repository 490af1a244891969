#pragma once

#include <string>
#include <vector>

#include "simt/byte_set.hpp"
#include "simt/events.hpp"

namespace cuvette::detail::simt {

enum class region_kind : std::uint8_t {
  buffer,
  variable,  ///< `__device__` or `__constant__`
  static_shared,
  dynamic_shared
};

/// Memory that a kernel may touch.
struct region {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  region_kind kind = region_kind::buffer;
  std::string name{};
  std::size_t element_size = 0;         ///< 0 if unknown
  const std::byte* contents = nullptr;  ///< where this process holds a buffer's bytes
  const byte_set* written = nullptr;    ///< before this launch; null if all counts as written
  bool is_input = false;  ///< writing it is a fault in any case, so reads need no record

  void rename(const char* to, std::size_t of_element, bool as_input) {
    name = to;
    element_size = of_element;
    is_input = as_input;
  }

  bool shared() const {
    return kind == region_kind::static_shared || kind == region_kind::dynamic_shared;
  }

  bool holds(std::uintptr_t first, std::size_t bytes) const {
    return first - address < size && bytes <= size - (first - address);
  }

  /// In bytes; 0 for an address within.
  std::size_t distance_to(std::uintptr_t other) const;

  /// "in[5]", also for an address outside. `access_size` stands in for an unknown element size.
  std::string element(std::uintptr_t where, std::size_t access_size) const;

  /// The same, but a variable goes by its name alone, since it may be no array.
  std::string place(std::uintptr_t where, std::size_t access_size) const {
    return kind == region_kind::variable ? name : element(where, access_size);
  }
};

/// The regions of one address space.
class region_map {
 public:
  region_map() = default;
  explicit region_map(std::vector<region> regions);

  /// The region that holds `address`, or else the nearest; null if none is within `reach` bytes.
  const region* nearest(std::uintptr_t address, std::size_t reach) const;

 private:
  std::vector<region> regions_;   // by address
  mutable std::size_t last_ = 0;  // the latest answer, which is usually the next too
};

}  // namespace cuvette::detail::simt
