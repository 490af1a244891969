#pragma once

#include <cuvette/error.hpp>

namespace cuvette::detail::backend {

/// There is no GPU, or no driver that can serve one, as opposed to a GPU that failed.
class no_device_error : public device_error {
 public:
  using device_error::device_error;
};

}  // namespace cuvette::detail::backend
