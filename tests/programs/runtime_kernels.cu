// The device code of runtime.cu. It is also what the readers of fatbins and PTX are fuzzed with.
#include <cooperative_groups.h>

#include <cstdio>

constexpr int count = 1000;
__device__ int table[4] = {1, 2};
__device__ int* second = table + 1;
__constant__ int factor;
__managed__ int total;

__global__ void add(int* data, int amount) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] += amount;
}

__global__ void use_symbols() { total = *second * factor + table[3]; }

__global__ void __launch_bounds__(128) use_shared(int* out) {
  __shared__ int fixed[1024];
  extern __shared__ int more[];
  fixed[threadIdx.x] = more[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = fixed[threadIdx.x ^ 1] + more[threadIdx.x ^ 1];
}

__global__ void reverse(int* data) {
  const auto grid = cooperative_groups::this_grid();
  const int mine = data[grid.thread_rank()];
  grid.sync();
  data[grid.size() - 1 - grid.thread_rank()] = mine;
}

struct shape {
  __device__ virtual int corners() const { return 0; }
  __device__ virtual ~shape() = default;
};
struct square : shape {
  __device__ int corners() const override { return 4; }
};

__global__ void speak(int which) {
  const shape* made = which > 0 ? new square : new shape;
  printf("%d %5.2f %-4s| %lld %#x %c %% %*d %e\n", made->corners(), 2.5F, "ab", -1LL << 40, 255,
         'z', 3, 7, 1e-9);
  delete made;
}

__global__ void store(int* to) { *to = 1; }
