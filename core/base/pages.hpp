#pragma once

#include <cstddef>
#include <memory>

namespace cuvette::detail::base {

/// Zeroed host memory that costs nothing until touched, between margins that fault on access.
class pages {
 public:
  /// Throws `launch_error` if the address space is not to be had.
  explicit pages(std::size_t bytes, std::size_t margin = 0);

  std::byte* data() const { return mapping_.get() + margin_; }

  /// Speeds up the first touch of a large array that will be used in full.
  void prefer_huge_pages() const;

 private:
  struct unmap {
    std::size_t bytes;
    void operator()(std::byte* address) const noexcept;
  };

  std::size_t margin_;
  std::unique_ptr<std::byte, unmap> mapping_;
};

/// Bytes that this process can touch without swapping or exceeding its control group's limit.
std::size_t available_host_memory();

}  // namespace cuvette::detail::base
