// Kernels of known duration: one thread that waits for n clock cycles. The host variants hide the
// same wait in the ways that fool a timer.

#include <cuvette/experiment.cuh>

#include <chrono>
#include <stdexcept>
#include <thread>

__device__ void wait_for(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

template <int Copy>
__global__ void waiting(long long cycles) {
  wait_for(cycles);
}

// Each of two kernels raises its flag and waits for the other's, so they must run at once.
__device__ volatile unsigned meetings[2];

__global__ void meeting(int side, long long cycles) {
  const unsigned count = meetings[side] + 1;
  meetings[side] = count;
  while (meetings[1 - side] < count) {
  }
  wait_for(cycles);
}

struct spin : cuvette::experiment<spin> {
  struct args {
    long long cycles;
  };

  static constexpr cuvette::default_sizes default_sizes{.gpu = 200'000, .cpu = 1000};
  static args arguments(cuvette::workspace&, std::size_t n) { return {static_cast<long long>(n)}; }
  int gridsize() { return 1; }
  int blocksize() { return 1; }
  __device__ static void kernel(args a) { wait_for(a.cycles); }

  struct empty {
    __device__ static void kernel(args) {}
  };

  struct synchronizing {
    static void run(args a, cuvette::stream_view stream) {
      cuvette::launch(waiting<0>, {}, stream, a.cycles);
      cuvette::synchronize();
    }
  };

  struct allocating {
    static void run(args a, cuvette::stream_view stream) {
      const cuvette::buffer<char> temporary(1024);
      cuvette::launch(waiting<0>, {}, stream, a.cycles);
    }
  };

  struct loading_late {
    static void run(args a, cuvette::stream_view stream) {
      static int calls = 0;
      cuvette::launch(++calls < 10 ? waiting<0> : waiting<1>, {}, stream, a.cycles);
    }
  };

  struct side_stream {
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view) {
      static cudaStream_t side = nullptr;
      if (side == nullptr &&
          cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking) != cudaSuccess) {
        throw std::runtime_error("no stream");
      }
      waiting<0><<<1, 1, 0, side>>>(a.cycles);
    }
#endif
  };

  struct meeting_halfway {
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      static const cuvette::stream side;
      cuvette::launch(meeting, {}, stream, 0, a.cycles);
      cuvette::launch(meeting, {}, side, 1, a.cycles);
    }
#endif
  };

  // The wait is in a host function, which leaves no record on the device.
  struct calling_back {
    static constexpr bool gpu_only = true;
#if CUVETTE_GPU
    static void run(args a, cuvette::stream_view stream) {
      static long long cycles = 0;
      cycles = a.cycles;
      cuvette::launch(waiting<0>, {}, stream, 1LL);
      const auto sleep = [](void*) {
        std::this_thread::sleep_for(std::chrono::nanoseconds(cycles));
      };
      cuvette::require_success(cudaLaunchHostFunc(stream, sleep, nullptr));
    }
#endif
  };

  struct slow_host {
    static void run(args a, cuvette::stream_view stream) {
      std::this_thread::sleep_for(std::chrono::nanoseconds(2 * a.cycles));
      cuvette::launch(waiting<0>, {}, stream, a.cycles);
    }
  };

  using variants = cuvette::variants<empty, synchronizing, allocating, loading_late, side_stream,
                                     meeting_halfway, calling_back, slow_host>;
};
