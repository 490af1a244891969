#pragma once

#include <cuvette/geometry.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cuvette::detail::cpu {

enum class memory_space : std::uint8_t { global, shared };

/// A buffer or a shared array.
struct region {
  std::uintptr_t address = 0;
  std::size_t size = 0;
  memory_space space = memory_space::global;
  std::string name;
  std::size_t element_size = 0;  ///< 0 if unknown
  bool dynamic = false;

  bool holds(std::uintptr_t first, std::size_t bytes) const {
    return first - address < size && bytes <= size - (first - address);
  }

  /// "in[5]", also for an address outside. `access_size` stands in for an unknown element size.
  std::string element(std::uintptr_t where, std::size_t access_size) const;
};

/// The `__device__` or `__constant__` variable that an access has strayed from, if there is one.
std::optional<region> overrun_variable(std::uintptr_t address, std::size_t size);

/// Where everything that a kernel may touch lies, at the time of one launch.
class address_map {
 public:
  explicit address_map(const geometry& shape);

  /// The region that holds `address` or else is nearest; null if none is anywhere near.
  const region* nearest(std::uintptr_t address);

 private:
  std::vector<region> regions_;  // by address
  const region* last_ = nullptr;
};

}  // namespace cuvette::detail::cpu
