#include "ptx/runtime/api.hpp"

#include <cuvette/error.hpp>

#include <execinfo.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "ptx/runtime/launch.hpp"
#include "simt/source_lines.hpp"

namespace cuvette::detail::ptx {
namespace {

thread_local constinit cudaError_t last_error = cudaSuccess;
thread_local constinit std::uint64_t round_of_last_error = 0;
constinit cudaError_t sticky_error = cudaSuccess;
constinit std::uint64_t round_of_sticky_error = 0;

std::uint64_t current_round() { return simt::finding_log::instance().round(); }

cudaError_t lasting_error() {
  return round_of_sticky_error == current_round() ? sticky_error : cudaSuccess;
}

cudaError_t latest_error(bool resets) {
  const std::scoped_lock locked(runtime_lock());
  const cudaError_t code = round_of_last_error == current_round() ? last_error : cudaSuccess;
  if (resets) last_error = cudaSuccess;
  unread_refusals().clear();
  return lasting_error() != cudaSuccess ? lasting_error() : code;
}

struct error_text {
  cudaError_t code;
  const char* name;
  const char* meaning;
};

// Programs print these, and their tests compare them, so they are NVIDIA's.
#define CUVETTE_ERROR(name, meaning) \
  error_text { name, #name, meaning }
constexpr std::array error_texts{
    CUVETTE_ERROR(cudaSuccess, "no error"),
    CUVETTE_ERROR(cudaErrorInvalidValue, "invalid argument"),
    CUVETTE_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    CUVETTE_ERROR(cudaErrorInitializationError, "initialization error"),
    CUVETTE_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    CUVETTE_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    CUVETTE_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    CUVETTE_ERROR(cudaErrorInvalidChannelDescriptor, "invalid channel descriptor"),
    CUVETTE_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    CUVETTE_ERROR(cudaErrorMissingConfiguration, "__global__ function call is not configured"),
    CUVETTE_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    CUVETTE_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    CUVETTE_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    CUVETTE_ERROR(cudaErrorInvalidPtx, "a PTX JIT compilation failed"),
    CUVETTE_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    CUVETTE_ERROR(cudaErrorIllegalState, "the operation cannot be performed in the present state"),
    CUVETTE_ERROR(cudaErrorSymbolNotFound, "named symbol not found"),
    CUVETTE_ERROR(cudaErrorNotReady, "device not ready"),
    CUVETTE_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    CUVETTE_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    CUVETTE_ERROR(cudaErrorAssert, "device-side assert triggered"),
    CUVETTE_ERROR(cudaErrorHostMemoryAlreadyRegistered,
                  "part or all of the requested memory range is already mapped"),
    CUVETTE_ERROR(cudaErrorHostMemoryNotRegistered,
                  "pointer does not correspond to a registered memory region"),
    CUVETTE_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    CUVETTE_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    CUVETTE_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
    CUVETTE_ERROR(cudaErrorNotSupported, "operation not supported"),
    CUVETTE_ERROR(cudaErrorStreamCaptureUnsupported,
                  "operation not permitted when stream is capturing"),
    CUVETTE_ERROR(cudaErrorGraphExecUpdateFailure,
                  "the graph update was not performed because it included changes which violated "
                  "constraints specific to instantiated graph update"),
    CUVETTE_ERROR(cudaErrorInvalidClusterSize,
                  "a kernel launch error has occurred due to cluster misconfiguration"),
    CUVETTE_ERROR(cudaErrorUnknown, "unknown error")};
#undef CUVETTE_ERROR

const char* text_of(cudaError_t code, const char* error_text::* part) {
  const auto* found = std::ranges::find(error_texts, code, &error_text::code);
  return found != error_texts.end() ? found->*part : "unrecognized error code";
}

}  // namespace

std::recursive_mutex& runtime_lock() { return lasting<std::recursive_mutex>(); }

bool& checks_launches() {
  static constinit bool checks = false;
  return checks;
}

void poison_context(cudaError_t code) {
  sticky_error = code;
  round_of_sticky_error = current_round();
}

void clear_errors() { sticky_error = last_error = cudaSuccess; }

void give_up(const std::string& message) {
  simt::finding_log::instance().add_fatal({}, message, simt::severity::unsupported);
  poison_context(cudaErrorNotSupported);
}

cudaError_t api(function_ref<void()> body) {
  const std::scoped_lock locked(runtime_lock());
  if (on_first_call()) std::exchange(on_first_call(), {})();
  cudaError_t code = lasting_error();
  try {
    if (code == cudaSuccess) body();
  } catch (const status& cause) {
    code = cause.code;
  } catch (const launch_error&) {
    code = cudaErrorMemoryAllocation;
  } catch (const std::bad_alloc&) {
    code = cudaErrorMemoryAllocation;
  } catch (const error& cause) {
    give_up(cause.what());
    code = cudaErrorNotSupported;
  }
  if (code != cudaSuccess) {
    last_error = code;
    round_of_last_error = current_round();
  }
  return code;
}

host_trace host_trace::here() {
  host_trace made;
  made.count = backtrace(made.returns.data(), static_cast<int>(made.returns.size()));
  return made;
}

simt::source_place host_trace::line() const {
  return simt::host_source_line(std::span(returns).first(count), kernel);
}

void report_call(simt::finding_kind kind, const std::string& message) {
  const simt::source_place place = host_trace::here().line();
  simt::finding_log::instance().add(kind, place, message + at_line(place));
}

}  // namespace cuvette::detail::ptx

namespace ptx = cuvette::detail::ptx;

extern "C" {

cudaError_t cudaGetLastError() { return ptx::latest_error(true); }
cudaError_t cudaPeekAtLastError() { return ptx::latest_error(false); }
const char* cudaGetErrorName(cudaError_t code) {
  return ptx::text_of(code, &ptx::error_text::name);
}
const char* cudaGetErrorString(cudaError_t code) {
  return ptx::text_of(code, &ptx::error_text::meaning);
}

/// The build defines each function that the runtime lacks as a call of this.
[[noreturn]] void cuvette_lacks_function(const char* name, const char* library) {
  const std::scoped_lock locked(ptx::runtime_lock());
  const std::string place = ptx::host_trace::here().line().text();
  const std::string message = fmt::format("the ptx backend does not have {} of {}{}", name, library,
                                          place.empty() ? "" : ", called at " + place);
  ptx::give_up(message);
  throw cuvette::detail::simt::unsupported(message);
}
}
