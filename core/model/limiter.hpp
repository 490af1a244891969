#pragma once

#include <array>
#include <cstdint>

namespace cuvette::detail::model {

enum class limiter : std::uint8_t {
  launch,
  dispatch,
  latency,
  dram,
  l2,
  atomics,
  // The units of a multiprocessor.
  l1,
  issue,
  fp16,
  fp32,
  integer,
  multiply,
  fp64,
  special,
  constants,
  tensor,
  arithmetic  ///< for a trace without code
};

inline constexpr std::array limiter_names{"launch",
                                          "dispatch",
                                          "latency",
                                          "DRAM",
                                          "L2",
                                          "atomics",
                                          "L1/shared",
                                          "issue",
                                          "FP16",
                                          "FP32",
                                          "integer",
                                          "integer multiply",
                                          "FP64",
                                          "special functions",
                                          "constant memory",
                                          "tensor cores",
                                          "arithmetic"};

inline const char* name_of(limiter which) {
  return limiter_names.at(static_cast<std::size_t>(which));
}

template <class T>
struct by_limiter : std::array<T, limiter_names.size()> {
  T& operator[](limiter which) { return this->at(static_cast<std::size_t>(which)); }
  const T& operator[](limiter which) const { return this->at(static_cast<std::size_t>(which)); }
};

/// Calls `visit` for each from `first` on.
template <class Visit>
void for_each_limiter(const Visit& visit, limiter first = limiter::launch) {
  for (auto i = static_cast<std::size_t>(first); i < limiter_names.size(); ++i)
    visit(static_cast<limiter>(i));
}

}  // namespace cuvette::detail::model
