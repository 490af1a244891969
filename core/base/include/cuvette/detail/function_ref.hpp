#pragma once

#include <type_traits>

namespace cuvette::detail {

template <class Signature>
class function_ref;

/// Borrows a callable object. It keeps <functional>, which doubles nvcc's time, out of experiments.
template <class Result, class... Args>
class function_ref<Result(Args...)> {
 public:
  function_ref() = default;

  template <class F>
    requires(!std::is_same_v<F, function_ref>)
  function_ref(const F& callable)
      : callable_(&callable), call_([](const void* erased, Args... args) -> Result {
          return (*static_cast<const F*>(erased))(static_cast<Args&&>(args)...);
        }) {}

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Args... args) const { return call_(callable_, static_cast<Args&&>(args)...); }

 private:
  const void* callable_ = nullptr;
  Result (*call_)(const void*, Args...) = nullptr;
};

}  // namespace cuvette::detail
