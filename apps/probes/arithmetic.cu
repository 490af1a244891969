// The rate of fused multiply-adds: eight independent chains in each of n threads.

#include <cuvette/experiment.cuh>

struct arithmetic : cuvette::experiment<arithmetic> {
  using element_types = cuvette::types<float, double>;
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1 << 22, .cpu = 256};
  static constexpr int steps = 512;

  template <class T>
  struct args {
    cuvette::span<T> out;
    T half;
  };

  template <class T>
  static args<T> arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.output<T>("out", n), T{0.5}};
  }

  // Each chain converges to 1.
  template <class T>
  static void reference(args<T> a) {
    for (T& x : a.out) x = 8;
  }

  template <class T>
  static std::size_t flops(const args<T>& a) {
    return a.out.size() * steps * 8 * 2;
  }

  template <class T>
  __device__ static void kernel(args<T> a) {
    T chains[] = {0, 2, 3, 4, 5, 6, 7, 8};
    for (T& x : chains) x += static_cast<T>(threadIdx.x);
#pragma unroll 64
    for (int k = 0; k < steps; ++k) {
      for (T& x : chains) x = fma(x, a.half, a.half);
    }
    T sum = 0;
    for (const T x : chains) sum += x;
    if (cuvette::thread_index() < a.out.size()) a.out[cuvette::thread_index()] = sum;
  }
};
