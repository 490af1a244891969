#pragma once

#include <dlfcn.h>

#include <initializer_list>
#include <string>

namespace cuvette::detail::base {

/// An optional library. It stays loaded to the end, since the driver may hold its callbacks.
class shared_library {
 public:
  /// Loads the first of these that exists.
  shared_library(std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
    }
  }

  explicit operator bool() const { return handle_ != nullptr; }

  /// Null if the library or the function is missing.
  template <class Function>
  Function* find(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace cuvette::detail::base
