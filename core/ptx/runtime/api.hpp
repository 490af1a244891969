#pragma once

#include <cuda_runtime_api.h>

#include <cuvette/detail/function_ref.hpp>

#include <array>
#include <map>
#include <memory>
#include <mutex>

#include "ptx/machine/memory.hpp"
#include "simt/findings.hpp"

// What the functions of the CUDA runtime share. Work is done when it is queued.
namespace cuvette::detail::ptx {

/// Thrown to make a runtime function return this.
struct status {
  cudaError_t code;
};

inline void demand(bool holds, cudaError_t otherwise = cudaErrorInvalidValue) {
  if (!holds) throw status{otherwise};
}

/// Where a result goes.
template <class T>
T& out(T* pointer) {
  demand(pointer != nullptr);
  return *pointer;
}

/// Held while the runtime's state is used.
std::recursive_mutex& runtime_lock();

/// Runs the body of a runtime function, and turns what it throws into a status.
cudaError_t api(function_ref<void()> body);

/// Makes every call fail from now on, as after a kernel's fault, until the findings are taken.
void poison_context(cudaError_t code);
void clear_errors();

/// Logs something that the emulation cannot do. The context is poisoned.
void give_up(const std::string& message);

/// Whether launches run under the checker.
bool& checks_launches();

/// The host's calls that led here.
struct host_trace {
  static host_trace here();
  simt::source_place line() const;

  std::array<void*, 32> returns{};
  int count = 0;
  std::string_view kernel{};  ///< that they launch, whose own line is no caller's
};

/// " at main.cu:7", or nothing if the line is unknown.
inline std::string at_line(const simt::source_place& place) {
  return place.line != 0 ? " at " + place.text() : "";
}

/// Logs a fault of the call that the host is making. The message gets its line at the end.
void report_call(simt::finding_kind kind, const std::string& message);

/// The objects behind one kind of opaque handle, which is checked before it is followed.
template <class Object>
class handles {
 public:
  Object& add(Object made) {
    auto kept = std::make_unique<Object>(std::move(made));
    Object& result = *kept;
    all_[&result] = std::move(kept);
    return result;
  }

  Object& operator[](const void* handle) const {
    const auto found = all_.find(handle);
    demand(found != all_.end(), cudaErrorInvalidResourceHandle);
    return *found->second;
  }

  void erase(const void* handle) { demand(all_.erase(handle) > 0, cudaErrorInvalidResourceHandle); }
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }

 private:
  std::map<const void*, std::unique_ptr<Object>> all_;
};

/// One that is never destroyed, since a program's own destructors may still call the runtime.
template <class T>
T& lasting() {
  static auto* const only = new T;
  return *only;
}

/// Called by the first function of the runtime that the program calls.
inline std::function<void()>& on_first_call() { return lasting<std::function<void()>>(); }

}  // namespace cuvette::detail::ptx
