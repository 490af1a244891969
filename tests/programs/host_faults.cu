// Faults in how the host uses the runtime. As by default on Ubuntu, `printf` is an inline function.
// cuvette: -D_FORTIFY_SOURCE=2
#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <thread>

#include "cases.cuh"

__constant__ int table[4];

KERNEL(count) { atomicAdd(data, 1); }  // fresh_memory finds uninitialized read

KERNEL(last) { *data = 1; }  // launch_at_exit finds out-of-bounds access

KERNEL(fill) { data[threadIdx.x] = 1; }

void two_streams(int* data, bool mended) {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, mended ? cudaStreamDefault : cudaStreamNonBlocking);
  fill<<<1, 32, 0, other>>>(data + 32, mended);
  fill<<<1, 32>>>(data, mended);
  count<<<1, 1>>>(data + 40, mended);  // two_streams finds race between streams
}

void managed_without_wait(int* data, bool mended) {
  cudaMallocManaged(&data, 1 << 20);
  fill<<<1, 32>>>(data, mended);
  data[100000] = 1;
  if (mended) cudaDeviceSynchronize();
  std::printf("%d\n", data[3]);  // managed_without_wait finds race with the host
}

void pinned_reused(int* data, bool mended) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof(int));
  cudaMemcpyAsync(data, pinned, sizeof(int), cudaMemcpyHostToDevice);
  std::printf("%d\n", *pinned);
  if (mended) cudaStreamSynchronize(nullptr);
  *static_cast<volatile int*>(pinned) = 2;  // pinned_reused finds race with the host
}

void host_reads_device(int* data, bool mended) {
  int copy = 0;
  cudaMemcpy(&copy, data, sizeof copy, cudaMemcpyDeviceToHost);
  std::printf("%d\n",
              mended ? copy : *data);  // host_reads_device finds host access to device memory
}

void fresh_memory(int* data, bool mended) {
  int* fresh = nullptr;
  cudaMalloc(&fresh, sizeof(int));
  if (mended) cudaMemset(fresh, 0, sizeof(int));
  cudaMemcpy(data, fresh, sizeof(int), cudaMemcpyDeviceToDevice);
  count<<<1, 1>>>(data, mended);
}

void long_copy(int* data, bool mended) {
  cudaMemset(data, 0, mended ? 4096 : 4097);  // long_copy finds out-of-bounds access
  cudaGetLastError();
}

void unheeded_refusal(int* data, bool mended) {
  fill<<<dim3(1, 70000), 1>>>(data, mended);  // unheeded_refusal finds launch error
  if (mended) cudaGetLastError();
}

void refusal_in_a_thread(int* data, bool mended) {
  fill<<<1, 32>>>(data, mended);
  std::thread([&] {
    fill<<<1, 2048>>>(data, mended);  // refusal_in_a_thread finds launch error
    if (mended) cudaGetLastError();
  }).join();
  cudaGetLastError();
}

cudaStream_t new_stream() {
  cudaStream_t made = nullptr;
  cudaStreamCreate(&made);
  return made;
}

void destroyed_stream(int* data, bool mended) {
  cudaStream_t stream = new_stream();
  if (!mended) cudaStreamDestroy(stream);
  fill<<<1, 32, 0, stream>>>(data, mended);  // destroyed_stream finds launch error
}

void long_symbol(int* data, bool mended) {
  cudaMemcpyToSymbol(table, data, mended ? 16 : 20, 0,
                     cudaMemcpyDefault);  // long_symbol finds out-of-bounds access
}

void copy_of_freed(int* data, bool mended) {
  int copy = 0;
  if (!mended) cudaFree(data);
  cudaMemcpy(&copy, data, 4, cudaMemcpyDeviceToHost);  // copy_of_freed finds illegal address
}

void freed_twice(int* data, bool mended) {
  if (!mended) cudaFree(data);
  cudaFree(data);  // freed_twice finds illegal address
}

void pooled_too_early(int* data, bool mended) {
  cudaStream_t stream = new_stream();
  cudaMallocAsync(&data, 128, stream);
  if (mended) cudaStreamSynchronize(stream);
  fill<<<1, 32, 0, new_stream()>>>(data, mended);  // pooled_too_early finds race between streams
}

cudaGraphExec_t captured(const std::function<void(cudaStream_t)>& work) {
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  work(stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&instance, graph, 0);
  return instance;
}

// The launches of one instance take turns.
void two_graphs(int* data, bool mended) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  const auto work = [&](cudaStream_t stream) {
    cudaStream_t side = new_stream();
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(side, event);
    fill<<<1, 32, 0, stream>>>(data, mended);  // two_graphs finds race between streams
    fill<<<1, 32, 0, side>>>(data + 32, mended);
    cudaEventRecord(event, side);
    cudaStreamWaitEvent(stream, event);
    cudaMemsetAsync(data, 0, 256, stream);
  };
  cudaGraphExec_t first = captured(work);
  cudaGraphLaunch(first, new_stream());
  cudaGraphLaunch(mended ? first : captured(work), new_stream());
}

void event_between_graphs(int* data, bool mended) {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaGraphExec_t consumer = captured([&](cudaStream_t stream) {
    if (mended) cudaStreamWaitEvent(stream, event, cudaEventWaitExternal);
    count<<<1, 1, 0, stream>>>(data, mended);  // event_between_graphs finds race between streams
  });
  cudaGraphExec_t producer = captured([&](cudaStream_t stream) {
    fill<<<1, 32, 0, stream>>>(data, mended);
    cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal);
  });
  cudaGraphLaunch(producer, new_stream());
  cudaGraphLaunch(consumer, new_stream());
}

// Threads that only read do not race, and the program's own handler sees nothing of the checker.
void writer_among_readers(int* data, bool mended) {
  int* shared = nullptr;
  cudaMallocManaged(&shared, 4096);
  static_cast<void>(std::signal(SIGSEGV, [](int) { std::_Exit(70); }));
  std::atomic<int> turns = 0;
  const auto read = [&] {
    while (turns < 200) static_cast<void>(*static_cast<volatile int*>(shared));
  };
  const std::array<std::jthread, 3> readers{std::jthread(read), std::jthread(read),
                                            std::jthread(read)};
  for (; turns < 200; ++turns) {
    cudaMemcpyAsync(data, shared, 4, cudaMemcpyDefault);
    cudaMemsetAsync(shared + 100, 0, 4);
    if (!mended)
      *static_cast<volatile int*>(shared) = 0;  // writer_among_readers finds race with the host
    std::this_thread::yield();
    cudaDeviceSynchronize();
  }
}

void sum_onto_unwritten(int* data, bool mended) {
  const auto* in = reinterpret_cast<float*>(data);
  float* out = nullptr;
  cudaMalloc(&out, 16);
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  const float one = 1;
  const float beta = mended ? 0 : 1;
  const auto as_is = CUBLAS_OP_N;
  cublasSgemv(blas, as_is, 4, 4, &one, in, 4, in, 1, &beta, out,
              1);  // sum_onto_unwritten finds uninitialized read
}

// 3 A x + y, where both vectors run backwards and the factors lie on the device.
void backwards_product(int* data, bool /*mended*/) {
  const std::array<float, 13> given{1, 2, 3, 4, 5, 6, /* x */ 7, 9, 11, /* y */ 20, 10, 3, 1};
  auto* m = reinterpret_cast<float*>(data);
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasSetVector(given.size(), sizeof(float), given.data(), 1, m, 1);
  cublasSgemv(blas, CUBLAS_OP_N, 2, 3, m + 11, m, 2, m + 6, -1, m + 12, m + 9, -1);
  std::array<float, 3> y{};
  cublasGetMatrix(1, 2, sizeof(float), m + 9, 1, y.data(), 2);
  std::printf("%g %g %g\n", y[0], y[1], y[2]);
}

struct late_launch {
  int* data = nullptr;
  ~late_launch() {
    if (data != nullptr) last<<<1, 1>>>(data, false);
  }
} at_exit;

void launch_at_exit(int* data, bool mended) {
  fill<<<1, 32>>>(data, mended);
  at_exit.data = data + (mended ? 0 : 1024);
}

// The library's kernels have no line of ours, so the call stands for them.
void thrust_past_the_end(int* data, bool mended) {
  const thrust::device_ptr<int> first(data);
  thrust::device_vector<int> big(50'000, 1);
  thrust::transform(big.begin(), big.end(), big.begin(),
                    [] __device__(int x) -> int { return 2 * x; });
  const int sum = thrust::reduce(
      first, first + (mended ? 1024 : 1025));  // thrust_past_the_end finds out-of-bounds access
  std::printf("%d %d\n", sum, thrust::reduce(big.begin(), big.end()));
}

// Both calls overwrite what other blocks read, but `unique` waits for them.
void thrust_in_place(int* /*data*/, bool mended) {
  thrust::device_vector<int> keys(30'000);
  thrust::sequence(keys.begin(), keys.end());
  keys[1] = 0;
  const auto end = thrust::unique(keys.begin(), keys.end());
  const auto from = keys.begin() + (mended ? 0 : 1);
  thrust::transform(from, end, keys.begin(),
                    thrust::negate<>());  // thrust_in_place finds data race
}

int main(int argc, char** argv) {
#define HOST(function) {#function, function}
  run_case({HOST(two_streams),          HOST(managed_without_wait), HOST(pinned_reused),
            HOST(host_reads_device),    HOST(fresh_memory),         HOST(long_copy),
            HOST(unheeded_refusal),     HOST(refusal_in_a_thread),  HOST(destroyed_stream),
            HOST(long_symbol),          HOST(copy_of_freed),        HOST(freed_twice),
            HOST(pooled_too_early),     HOST(two_graphs),           HOST(event_between_graphs),
            HOST(writer_among_readers), HOST(sum_onto_unwritten),   HOST(backwards_product),
            HOST(launch_at_exit),       HOST(thrust_past_the_end),  HOST(thrust_in_place)},
           argc, argv);
}
