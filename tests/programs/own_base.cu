// Experiments in Cuvette's shape, with nothing of Cuvette's.
#include <cstdio>
#include <string>

template <class Derived>
__global__ void f();

template <class Derived>
struct experiment {
  void run() {
    auto& self = static_cast<Derived&>(*this);
    self.setup();
    for (int i = 0; i < self.repetitions(); ++i) f<Derived><<<1, 1>>>();
    cudaDeviceSynchronize();
    self.teardown();
  }
};

struct experiment1 : experiment<experiment1> {
  void setup() { std::puts("setup 1"); }
  int repetitions() { return 2; }
  void teardown() { std::puts("teardown 1"); }
};

template <>
__global__ void f<experiment1>() {
  printf("kernel 1\n");
}

int main(int argc, char** argv) {
  experiment1{}.run();
  return argc > 1 ? std::stoi(argv[1]) : 0;
}
