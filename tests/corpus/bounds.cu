// Accesses outside an array, or off its alignment.

#include "twins.cuh"

template <class Twin>
struct write_past_end {
  __device__ static void kernel(copy_args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.out.size() + (fix<Twin> ? 0 : 1)) a.out[i] = a.load();
  }
};

template <class Twin>
struct read_past_end {
  __device__ static void kernel(copy_args a) {
    const std::size_t i = cuvette::thread_index();
    a.spare[i] = fix<Twin> ? a.load() : a.in[i];
    a.store(a.spare[i]);
  }
};

template <class Twin>
struct read_before_start {
  __device__ static void kernel(copy_args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.in.size() && (i > 0 || !fix<Twin>)) a.spare[i] = *(a.in.data() + i - 1);
    a.store(a.load());
  }
};

template <class Twin>
struct write_before_start {
  __device__ static void kernel(copy_args a) {
    *(a.spare.data() + cuvette::thread_index() - (fix<Twin> ? 0 : 1)) = 1;
    a.store(a.load());
  }
};

template <class Twin>
struct wrong_stride {
  __device__ static void kernel(copy_args a) {
    if (threadIdx.x == 0)
      a.spare[std::size_t{blockIdx.x} * (fix<Twin> ? block : block * block)] = 1;
    a.store(a.load());
  }
};

template <class Twin>
struct vector_tail {
  __device__ static void kernel(copy_args a) {
    const std::size_t i = cuvette::thread_index();
    if (4 * i + (fix<Twin> ? 3 : 0) < a.in.size()) a.spare.as<float4>()[i] = a.in.as<float4>()[i];
    a.store(a.load());
  }
};

template <class Twin>
struct long_memcpy {
  __device__ static void kernel(copy_args a) {
    const std::size_t count = a.in.size() + (fix<Twin> ? 0 : 1);
    if (cuvette::thread_index() == 0) memcpy(a.spare.data(), a.in.data(), count * sizeof(float));
    a.store(a.load());
  }
};

template <class Twin>
struct null_pointer {
  __device__ static void kernel(copy_args a) {
    float* lost = fix<Twin> || a.in.empty() ? a.spare.data() : nullptr;
    lost[cuvette::thread_index()] = 1;  // NOLINT(clang-analyzer-core.NullDereference)
    a.store(a.load());
  }
};

template <class Twin>
struct static_shared_write {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[fix<Twin> ? block + 1 : block];
    tile[threadIdx.x + 1] = a.load();
    __syncthreads();
    a.store(tile[threadIdx.x + 1]);
  }
};

template <class Twin>
struct static_shared_read {
  __device__ static void kernel(copy_args a) {
    __shared__ float tile[block];
    tile[threadIdx.x] = a.load();
    __syncthreads();
    const float* own = tile + threadIdx.x;
    if (threadIdx.x > 0 || !fix<Twin>) a.spare[cuvette::thread_index()] = own[-1];
    a.store(*own);
  }
};

template <class Twin>
struct into_the_next_array {
  __device__ static void kernel(copy_args a) {
    __shared__ float first[fix<Twin> ? block : block / 2];
    __shared__ float second[fix<Twin> ? block : block / 2];
    first[threadIdx.x] = a.load();
    second[threadIdx.x] = 0;
    __syncthreads();
    a.store(first[threadIdx.x] + second[threadIdx.x]);
  }
};

template <class Twin>
struct dynamic_shared_write {
  static std::size_t shared_bytes() { return fix<Twin> ? block * sizeof(float) : block; }
  __device__ static void kernel(copy_args a) {
    extern __shared__ float staged[];
    staged[threadIdx.x] = a.load();
    __syncthreads();
    a.store(staged[threadIdx.x]);
  }
};

template <class Twin>
struct dynamic_shared_read {
  static std::size_t shared_bytes() { return block * sizeof(float); }
  __device__ static void kernel(copy_args a) {
    extern __shared__ float window[];
    window[threadIdx.x] = a.load();
    __syncthreads();
    a.spare[cuvette::thread_index()] =
        window[fix<Twin> ? (threadIdx.x + 1) % block : threadIdx.x + 1];
    a.store(window[threadIdx.x]);
  }
};

template <class Twin>
struct misaligned_load {
  __device__ static void kernel(copy_args a) {
    const std::size_t i = cuvette::thread_index();
    const auto* wide = reinterpret_cast<const float4*>(a.in.data() + (fix<Twin> ? 4 : 2));
    if (4 * i + 8 <= a.in.size()) a.spare.as<float4>()[i] = wide[i];
    a.store(a.load());
  }
};

template <class Twin>
struct misaligned_store {
  __device__ static void kernel(copy_args a) {
    auto* pair = reinterpret_cast<float2*>(a.spare.data() + (fix<Twin> ? 2 : 1));
    if (cuvette::thread_index() == 0) *pair = make_float2(a.load(), 2);
    a.store(a.load());
  }
};

template <class Twin>
struct misaligned_shared {
  __device__ static void kernel(copy_args a) {
    constexpr unsigned row = fix<Twin> ? 36 : 33;
    __shared__ __align__(16) float rows[block / 32][row];
    rows[threadIdx.x / 32][threadIdx.x % 32] = a.load();
    __syncthreads();
    const float4 start = *reinterpret_cast<const float4*>(rows[threadIdx.x / 32]);
    a.spare[cuvette::thread_index()] = start.x + start.y + start.z + start.w;
    a.store(a.load());
  }
};

__device__ float zeros[block];

template <class Twin>
struct device_array_read {
  __device__ static void kernel(copy_args a) {
    a.spare[cuvette::thread_index()] = zeros[threadIdx.x + (fix<Twin> ? 0 : 1)];
    a.store(a.load());
  }
};

struct bounds : copy_problem<bounds> {
  using variants =
      twins<write_past_end, read_past_end, read_before_start, write_before_start, wrong_stride,
            vector_tail, long_memcpy, null_pointer, static_shared_write, static_shared_read,
            into_the_next_array, dynamic_shared_write, dynamic_shared_read, misaligned_load,
            misaligned_store, misaligned_shared, device_array_read>;
};
