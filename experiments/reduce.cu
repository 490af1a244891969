// A sum, from a tree in shared memory to wide loads and shuffles. Blocks meet in one atomic, so
// the result is an accumulator. CUB is the yardstick, as a variant for the GPU alone.

#include <cuvette/experiment.cuh>

#if CUVETTE_GPU
#include <cub/device/device_reduce.cuh>
#endif

struct reduce : cuvette::experiment<reduce> {
  static constexpr auto description = "Sum of a 1-D array";

  struct args {
    cuvette::span<const float> in;
    cuvette::span<float> sum;
    cuvette::span<char> temporary;
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<float>("in", n, cuvette::uniform{-1, 1.01}),
            memory.accumulator<float>("sum", 1), memory.scratch<char>("temporary", 1 << 20)};
  }

  static void reference(args a) {
    double sum = 0;
    for (const float value : a.in) sum += value;
    a.sum[0] = static_cast<float>(sum);
  }

  struct shuffled {
    static constexpr int items_per_thread = 4;
  };

  // It zeroes the sum in its own time, as CUB has to.
  struct optimized {
    static void run(args a, cuvette::stream_view stream);
  };

  struct library {
    static constexpr auto name = "cub";
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      std::size_t bytes = a.temporary.size();
      cuvette::require_success(cub::DeviceReduce::Sum(a.temporary.data(), bytes, a.in.data(),
                                                      a.sum.data(), a.in.size(), stream));
    }
#endif
  };

  using variants = cuvette::variants<shuffled, optimized, library>;

  __device__ static float warp_sum(float value) {
    for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(0xFFFFFFFF, value, step);
    return value;
  }

  /// Needs a block of whole warps.
  __device__ static void add_block_sum(float value, float* total) {
    __shared__ float of_warp[32];
    value = warp_sum(value);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    value = warp_sum(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(total, value);
  }

  /// The sum of elements 4i to 4i+3, as far as they exist.
  __device__ static float sum_of_four(cuvette::span<const float> in, std::size_t i) {
    if (4 * i + 4 <= in.size()) {
      const float4 v = in.as<float4>()[i];
      return (v.x + v.y) + (v.z + v.w);
    }
    float sum = 0;
    for (std::size_t j = 4 * i; j < in.size(); ++j) sum += in[j];
    return sum;
  }

  static std::size_t shared_bytes(const args&, dim3 block) { return block.x * sizeof(float); }
};

template <>
__global__ void f<reduce>(reduce::args a) {
  extern __shared__ float partial[];
  const std::size_t i = cuvette::thread_index();
  partial[threadIdx.x] = i < a.in.size() ? a.in[i] : 0;
  for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
    __syncthreads();
    if (threadIdx.x < left / 2) partial[threadIdx.x] += partial[threadIdx.x + (left + 1) / 2];
  }
  if (threadIdx.x == 0) atomicAdd(a.sum.data(), partial[0]);
}

template <>
__global__ void f<reduce, reduce::shuffled>(reduce::args a) {
  reduce::add_block_sum(reduce::sum_of_four(a.in, cuvette::thread_index()), a.sum.data());
}

constexpr int block = 256;
constexpr int loads = 8;  // of 16 bytes, all in flight at once

__global__ void sum_tiles(reduce::args a) {
  const std::size_t tile = std::size_t{blockIdx.x} * block * loads;
  float sum = 0;
  if (4 * (tile + std::size_t{block} * loads) <= a.in.size()) {
    float4 v[loads];
    for (std::size_t k = 0; k < loads; ++k) {
      v[k] = __ldcs(&a.in.as<float4>()[tile + k * block + threadIdx.x]);
    }
    for (const float4& each : v) sum += (each.x + each.y) + (each.z + each.w);
  } else {
    for (std::size_t i = 4 * tile + threadIdx.x; i < a.in.size(); i += block) sum += a.in[i];
  }
  reduce::add_block_sum(sum, a.sum.data());
}

void reduce::optimized::run(args a, cuvette::stream_view stream) {
  cuvette::zero_async(a.sum, stream);
  const std::size_t grid = cuvette::ceil_div(a.in.size(), 4 * block * loads);
  cuvette::launch(sum_tiles, {.grid = grid, .block = block}, stream, a);
}
