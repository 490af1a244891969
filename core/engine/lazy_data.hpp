#pragma once

#include <cuvette/buffer.hpp>

#include "engine/problem.hpp"
#include "engine/verify/buffer_info.hpp"

namespace cuvette::detail::engine {

/// A problem's buffers on the CPU backend, filled only where they are about to be touched. A few
/// blocks of a launch over gigabytes can so run on their real input at once.
class lazy_data {
 public:
  lazy_data(const problem& source, std::uint64_t seed);

  void* device_args() { return args_.get(); }
  double least_bytes_moved() const;
  bool holds_doubles(const std::string& name) const;

  /// Gives these bytes their initial values, unless they have had them or belong to no buffer.
  void touch(std::uintptr_t address, std::size_t size);

 private:
  static constexpr std::size_t chunk = 256;  // elements

  struct buffer {
    buffer_info info;
    allocation memory;
    std::vector<bool> filled{};  // for each chunk; empty if it needs no filling
    std::size_t batch = 1;       // chunks that are filled at once
  };

  void fill_around(buffer& target, std::size_t needed);

  const problem& source_;
  std::uint64_t seed_;
  std::vector<buffer> buffers_;
  erased_args args_;
};

}  // namespace cuvette::detail::engine
