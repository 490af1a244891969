// What ordinary programs call. It prints each answer, and runtime.txt has those of an NVIDIA H200.
#include <cublas_v2.h>

#include <array>
#include <cstdio>
#include <numeric>
#include <vector>

#include "runtime_kernels.cu"

#define SHOW(call) std::printf("%s: %s\n", #call, cudaGetErrorName(call))
#define NEED(call) need(call, __LINE__)

template <class Status>
void need(Status status, int line) {
  if (status != 0) std::printf("line %d failed with %d\n", line, static_cast<int>(status));
}

int sum_of(const int* data) {
  std::vector<int> all(count);
  NEED(cudaMemcpy(all.data(), data, sizeof(int) * count, cudaMemcpyDefault));
  return std::accumulate(all.begin(), all.end(), 0);
}

void memory_of_each_kind() {
  std::vector<int> own(count);
  std::array<int*, 5> all{nullptr, nullptr, nullptr, nullptr, own.data()};
  const std::size_t bytes = sizeof(int) * count;
  NEED(cudaMalloc(all.data(), bytes));
  NEED(cudaMallocHost(&all[1], bytes));
  NEED(cudaMallocManaged(&all[2], bytes));
  NEED(cudaMallocAsync(&all[3], bytes, nullptr));
  NEED(cudaHostRegister(all[4], bytes, 0));
  for (int* each : all) {
    NEED(cudaMemset(each, 0, bytes));
    add<<<4, 256>>>(each, 3);
    cudaPointerAttributes about{};
    NEED(cudaPointerGetAttributes(&about, each));
    std::printf("type %d, sum %d\n", about.type, sum_of(each));
  }
  SHOW(cudaHostRegister(all[4], bytes, 0));
  SHOW(cudaFree(all[0] + 1));  // cuvette: allow illegal address
  SHOW(cudaFreeHost(all[0]));  // cuvette: allow illegal address
  SHOW(cudaMalloc(all.data() + 4, std::size_t{1} << 50));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  NEED(cudaFree(all[0]));
  NEED(cudaFreeHost(all[1]));
  NEED(cudaFree(all[2]));
  NEED(cudaFreeAsync(all[3], nullptr));
  NEED(cudaHostUnregister(own.data()));

  int* rows = nullptr;
  std::size_t pitch = 0;
  NEED(cudaMallocPitch(&rows, &pitch, 40, 5));
  NEED(cudaMemset2D(rows, pitch, 1, 40, 5));
  NEED(cudaMemcpy2D(own.data(), 16, rows, pitch, 8, 5, cudaMemcpyDeviceToHost));
  std::printf("pitch %zu: %x %x %x\n", pitch, own[1], own[2], own[17]);
  NEED(cudaFree(rows));

  const int five = 5;
  NEED(cudaMemcpyToSymbol(factor, &five, sizeof five));
  NEED(cudaMemcpyToSymbol(table, &five, sizeof five, 12));
  SHOW(cudaMemcpyToSymbol(table, &five, sizeof five, 16));  // cuvette: allow out-of-bounds
  SHOW(cudaMemcpyToSymbol(five, &five, sizeof five));
  use_symbols<<<1, 1>>>();
  NEED(cudaDeviceSynchronize());
  std::printf("total %d\n", total);
  cudaGetLastError();
}

void streams_and_graphs(int* data) {
  std::array<cudaStream_t, 2> streams{};
  cudaEvent_t event = nullptr;
  for (cudaStream_t& each : streams) NEED(cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking));
  NEED(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  const auto there_and_back = [&] {
    NEED(cudaMemsetAsync(data, 0, sizeof(int) * count, streams[0]));
    for (const int turn : {0, 1}) {
      add<<<4, 256, 0, streams[turn]>>>(data, turn + 1);
      NEED(cudaEventRecord(event, streams[turn]));
      NEED(cudaStreamWaitEvent(streams[1 - turn], event));
    }
  };
  there_and_back();
  NEED(cudaLaunchHostFunc(streams[0], [](void*) { std::puts("host function"); }, nullptr));
  NEED(cudaStreamSynchronize(streams[0]));
  std::printf("streams %d\n", sum_of(data));
  float milliseconds = 0;
  SHOW(cudaEventElapsedTime(&milliseconds, event, event));
  cudaGetLastError();

  cudaGraph_t graph = nullptr;
  NEED(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  there_and_back();
  NEED(cudaStreamEndCapture(streams[0], &graph));
  std::array<cudaGraphNode_t, 8> nodes{};
  std::size_t size = nodes.size();
  NEED(cudaGraphGetNodes(graph, nodes.data(), &size));
  int amount = 10;
  std::array<void*, 2> arguments{static_cast<void*>(&data), &amount};
  const cudaKernelNodeParams last{
      reinterpret_cast<void*>(add), 4, 256, 0, arguments.data(), nullptr};
  NEED(cudaGraphAddKernelNode(&nodes[size], graph, nodes.data(), size, &last));
  cudaGraphExec_t instance = nullptr;
  NEED(cudaGraphInstantiate(&instance, graph, 0));
  for (; amount <= 11; ++amount) {
    NEED(cudaGraphExecKernelNodeSetParams(instance, nodes[size], &last));
    NEED(cudaGraphLaunch(instance, streams[1]));
    NEED(cudaStreamSynchronize(streams[1]));
    std::printf("graph of %zu: %d\n", size + 1, sum_of(data));
  }
}

void launches(int* data) {
  cudaFuncAttributes about{};
  NEED(cudaFuncGetAttributes(&about, use_shared));
  std::printf("bound %d, shared %zu and %d\n", about.maxThreadsPerBlock, about.sharedSizeBytes,
              about.maxDynamicSharedSizeBytes);
  const auto attempt = [&](const char* what, dim3 grid, dim3 block, int bytes) {
    use_shared<<<grid, block, bytes>>>(data);
    std::printf("%s: %s\n", what, cudaGetErrorName(cudaGetLastError()));
  };
  attempt("no blocks", 0, 32, 512);
  attempt("tall grid", {1, 65536}, 32, 512);
  attempt("huge block", 1, 2048, 512);
  attempt("past its bound", 1, 256, 1024);
  attempt("much shared memory", 1, 32, 100000);
  NEED(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  attempt("opted in", 1, 32, 100000);
  for (const int bytes : {0, 20000, 100000}) {
    int blocks = 0;
    NEED(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 96, bytes));
    std::printf("occupancy %d\n", blocks);
  }
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  NEED(cudaMemcpy(data, numbers.data(), sizeof(int) * count, cudaMemcpyHostToDevice));
  void* argument = static_cast<void*>(&data);
  NEED(cudaLaunchCooperativeKernel(reverse, 10, 100, &argument));
  NEED(cudaMemcpy(numbers.data(), data, sizeof(int) * count, cudaMemcpyDeviceToHost));
  std::printf("reversed %d %d\n", numbers.front(), numbers.back());
  SHOW(cudaLaunchCooperativeKernel(reverse, 100000, 100, &argument));
  cudaGetLastError();
  speak<<<1, 1>>>(1);
  std::puts("the kernel speaks at the next wait");
  NEED(cudaDeviceSynchronize());
}

void products() {
  float* m = nullptr;
  NEED(cudaMallocManaged(&m, 18 * sizeof(float)));
  std::iota(m, m + 18, 1.0F);
  cublasHandle_t handle = nullptr;
  NEED(cublasCreate(&handle));
  const float two = 2;
  NEED(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, &two, m, 3, m + 6, 3, &two, m + 12,
                   2));
  NEED(cublasSgemv(handle, CUBLAS_OP_N, 2, 3, &two, m, 2, m + 6, 2, &two, m + 16, 1));
  NEED(cudaDeviceSynchronize());
  for (int i = 12; i < 18; ++i) std::printf("%g%c", m[i], i < 17 ? ' ' : '\n');
  NEED(cublasDestroy(handle));
}

int main(int argc, char** /*argv*/) {
  int* data = nullptr;
  NEED(cudaMalloc(&data, sizeof(int) * count));
  if (argc > 1) {
    store<<<1, 1>>>(nullptr);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&data, 4));
    return 0;
  }
  cudaDeviceProp device{};
  NEED(cudaGetDeviceProperties(&device, 0));
  std::printf("sm_%d%d: %d threads, %zu bytes\n", device.major, device.minor,
              device.maxThreadsPerMultiProcessor, device.sharedMemPerBlockOptin);
  SHOW(cudaSetDevice(99));
  memory_of_each_kind();
  streams_and_graphs(data);
  launches(data);
  products();
}
