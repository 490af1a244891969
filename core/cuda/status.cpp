#include "cuda/status.hpp"

#include <cuvette/error.hpp>

#include "base/text.hpp"
#include "device/no_device.hpp"

namespace cuvette::detail::cuda {

void throw_status(cudaError_t status, std::source_location where) {
  cudaGetLastError();  // or a later launch would be blamed for it
  std::string message =
      fmt::format("{} ({})", cudaGetErrorString(status), cudaGetErrorName(status));
  switch (status) {
    case cudaErrorInvalidConfiguration:
    case cudaErrorLaunchOutOfResources:
    case cudaErrorMemoryAllocation:
      throw launch_error(message);
    case cudaErrorNoKernelImageForDevice:
      throw launch_error(
          message +
          "; rebuild for this GPU, with -Dgpu_architectures=…, or give the .cu file by its path");
    case cudaErrorNoDevice:
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
      throw backend::no_device_error(message, status);
    case cudaErrorInvalidValue: {
      const std::string_view file = where.file_name();
      message += fmt::format(" in {}:{}", file.substr(file.rfind('/') + 1), where.line());
      break;
    }
    default:  // a kernel's fault, for which the call that noticed it is no clue
      break;
  }
  throw device_error(message, status);
}

int attribute(cudaDeviceAttr which) {
  int ordinal = 0;
  int value = 0;
  check(cudaGetDevice(&ordinal));
  check(cudaDeviceGetAttribute(&value, which, ordinal));
  return value;
}

}  // namespace cuvette::detail::cuda
