#pragma once

// The sanitizer's corpus. Each kernel is a template with one fault, and `fix<Twin>` corrects it.
// Most faults leave the numbers right on the CPU, so only the sanitizer can find them.

#include <cuvette/experiment.cuh>

struct faulty {};
struct fixed {};

template <class Twin>
constexpr bool fix = std::is_same_v<Twin, fixed>;

template <template <class> class... Kernels>
using twins = cuvette::variants<Kernels<faulty>..., Kernels<fixed>...>;

inline constexpr unsigned block = 256;

struct copy_args {
  cuvette::span<const float> in;
  cuvette::span<float> out;
  cuvette::span<float> spare;  // one for each thread of the grid

  __device__ float load(std::size_t i = cuvette::thread_index()) const {
    return i < in.size() ? in[i] : 0;
  }

  __device__ void store(float value, std::size_t i = cuvette::thread_index()) const {
    if (i < out.size()) out[i] = value;
  }
};

/// Every kernel copies `in` to `out`, by some detour.
template <class Derived>
struct copy_problem : cuvette::experiment<Derived> {
  using args = copy_args;

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n), memory.output<float>("out", n),
            memory.scratch<float>("spare", cuvette::ceil_div(n, block) * block)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.out.size(); ++i) a.out[i] = a.in[i];
  }

  __device__ static void kernel(args a) { a.store(a.load()); }
};

/// The index of the element that thread `t` of this block owns.
__device__ inline std::size_t owned_by(unsigned t) { return std::size_t{blockIdx.x} * block + t; }
