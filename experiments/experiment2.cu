// A second experiment needs only a second file: nothing else lists it.

#include <cuvette/experiment.cuh>

struct experiment2 : cuvette::experiment<experiment2> {
  int repetitions() { return 4; }
  int blocksize() { return 2; }
  experiment2() { std::puts("setting up experiment 2"); }
  ~experiment2() { std::puts("shutting down experiment 2"); }
};

template <>
__global__ void f<experiment2>() {
  printf("experiment2: %d\n", threadIdx.x);
}
