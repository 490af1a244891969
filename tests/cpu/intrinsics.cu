// Atomics, constants, vector types, and the math and bit intrinsics.

#include <cuda_fp16.h>

#include "support/lanes.cuh"

static_assert(alignof(float4) == 16 && alignof(float2) == 8 && sizeof(float3) == 12);
static_assert(alignof(uchar4) == 4 && alignof(double2) == 16 && alignof(short2) == 4);

__constant__ int table[4];

__global__ void apply_atomics(cuvette::span<unsigned> words, cuvette::span<double> sum) {
  const auto t = static_cast<unsigned>(cuvette::thread_index());
  atomicAdd(&words[0], t);
  atomicSub(&words[1], 1);
  atomicMax(&words[2], t);
  atomicMin(&words[3], t + 5);
  atomicOr(&words[4], 1U << t % 8);
  atomicAnd(&words[5], ~(1U << t % 4));
  atomicXor(&words[6], t == 9 ? 3 : 4);
  atomicInc(&words[7], 6);
  atomicDec(&words[8], 6);
  for (unsigned seen = 0, assumed = 1; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(&words[9], assumed, assumed + 2);
  }
  __threadfence();
  atomicAdd(sum.data(), 0.5);
}

__device__ long long bits(int t) {
  const long long results[] = {__popc(0xF0F0U),
                               __clz(0),
                               __clz(0x100),
                               __ffs(0x50),
                               __brev(1),
                               __byte_perm(0x33221100, 0x77665544, 0x7140),
                               __mulhi(-(1 << 30), 8),
                               __funnelshift_l(0x80000000, 1, 1),
                               __popcll(~0ULL),
                               __float_as_int(1)};
  return results[t];
}

__device__ long long numbers(int t) {
  const volatile float huge = 1e20F;
  const float results[] = {rsqrtf(0.25F),
                           __saturatef(7),
                           fminf(NAN, 3),
                           __fdividef(9, 2),
                           __expf(0),
                           sinpif(0.5F),
                           __half2float(__float2half(2049) + __float2half(1))};
  const int whole[] = {__float2int_rn(2.5F), __float2int_rd(-2.5F), __float2int_rz(huge),
                       min(-1, 2)};
  return t < 7 ? lroundf(100 * results[t]) : whole[t - 7];
}

// Where CUDA's answer is not the C library's.
__device__ long long edges(int t) {
  const volatile float one = 1;
  const volatile double nan = NAN;
  const volatile double above_tie = 1 + 0x1p-11 + 0x1p-30;
  // The product is a tie between two halves, which the addend breaks downwards.
  const __half fused = __hfma(__half(1.5F * one), __half(one + 0x1p-10F), __half(-0x1p-24F * one));
  const long long results[] = {isnan(__powf(-2 * one, 2 * one)) ? 1 : 0,
                               lroundf(__fdividef(1e38F * one, 1e38F * one)),
                               __double2int_rn(nan),
                               __float2int_rn(static_cast<float>(nan)),
                               __float2ll_rn(static_cast<float>(nan)),
                               lroundf(1024 * __half2float(__half(above_tie))),
                               lroundf(1024 * __half2float(fused)),
                               sinpif(one) == 0 && cospif(one / 2) == 0 ? 1 : 0};
  return results[t];
}

__device__ int from_table(int t) { return table[t]; }

TEST_CASE("atomics lose no update") {
  if (!has_device()) return;
  cuvette::buffer<unsigned> words(std::vector<unsigned>{0, 300, 0, 99, 0, 255, 0, 0, 0, 0});
  cuvette::buffer<double> sum(1);
  cuvette::launch(apply_atomics, {.grid = 4, .block = 50}, words, sum);
  CHECK(on_host(words) == std::vector<unsigned>{19900, 100, 199, 5, 255, 240, 7, 4, 3, 400});
  CHECK(on_host(sum)[0] == 100);
}

TEST_CASE("bit and math intrinsics give CUDA's results") {
  if (!has_device()) return;
  const long long of_bits[] = {8, 32, 23, 5, 0x80000000, 0x77114400, -2, 3, 64, 0x3F800000};
  check_threads<bits>(10, [&](int t) { return of_bits[t]; });
  const long long of_numbers[] = {200, 100, 300, 450, 100, 100, 204800, 2, -3, INT_MAX, -1};
  check_threads<numbers>(11, [&](int t) { return of_numbers[t]; });
  const long long of_edges[] = {1, 0, INT_MIN, 0, LLONG_MIN, 1025, 1537, 1};
  check_threads<edges>(8, [&](int t) { return of_edges[t]; });
}

TEST_CASE("constant memory is set from the host") {
  if (!has_device()) return;
  const int values[] = {2, 3, 5, 7};
  cuvette::require_success(cudaMemcpyToSymbol(table, values, sizeof values));
  check_threads<from_table>(4, [&](int t) { return values[t]; });
}
