#pragma once

#include <stdexcept>
#include <string>

namespace cuvette {

/// The base of everything that Cuvette throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A request that makes no sense, or a file that cannot be read. The command exits with 2.
class usage_error : public error {
 public:
  using error::error;
};

/// A launch or an allocation beyond a limit of the device. The device remains usable.
class launch_error : public error {
 public:
  using error::error;
};

/// A fault that the CPU backend found in a running kernel, such as a race or a stuck barrier.
class kernel_fault : public error {
 public:
  using error::error;
};

/// A failed CUDA call. After a fault in a kernel, CUDA is unusable for the rest of the process.
class device_error : public error {
 public:
  device_error(const std::string& message, int status) : error(message), status_(status) {}

  /// The `cudaError_t`.
  int status() const noexcept { return status_; }

 private:
  int status_;
};

}  // namespace cuvette
