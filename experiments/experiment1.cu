// The smallest experiment: hooks that set the launch, and a kernel without arguments.

#include <cuvette/experiment.cuh>

struct experiment1 : cuvette::experiment<experiment1> {
  int repetitions() { return 2; }
  int blocksize() { return 4; }
  experiment1() { std::puts("setting up experiment 1"); }
  ~experiment1() { std::puts("shutting down experiment 1"); }
};

template <>
__global__ void f<experiment1>() {
  printf("experiment1: %d\n", threadIdx.x);
}
