#pragma once

#include "ptx/syntax/cubin.hpp"

// The container in which nvcc puts a file's device code.
namespace cuvette::detail::ptx {

struct device_code {
  std::string text;  ///< the PTX; empty if there is none
  int architecture = 0;
  std::string cubin{};  ///< what `ptxas` made of that
  facts_by_kernel kernels{};
};

/// The size of the fatbin that starts with these 16 bytes; 0 if none does.
std::size_t fatbin_size(std::string_view start);

/// Takes the PTX of the newest architecture up to `most`, or else the oldest, and its machine
/// code. Throws `unsupported` if the fatbin is damaged.
device_code read_fatbin(std::string_view image, int most);

}  // namespace cuvette::detail::ptx
