// A filter and a GROUP BY: sums three years of discounted sales for each of 1000 stores.

#include <cuvette/experiment.cuh>

#include <cstdint>

struct revenue : cuvette::experiment<revenue> {
  static constexpr auto description = "Sums n sales by store";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 18000000, .cpu = 5000};
  static constexpr int stores = 1000;
  using cents = unsigned long long;

  struct args {
    cuvette::span<const int> day;
    cuvette::span<const std::uint16_t> store;
    cuvette::span<const unsigned> price;
    cuvette::span<const std::uint8_t> rebate;  ///< in percent
    cuvette::span<cents> total;

    __host__ __device__ bool selected(std::size_t i) const {
      return day[i] >= 730 && day[i] < 1826;
    }
    __host__ __device__ cents paid(std::size_t i) const {
      return price[i] * (100U - rebate[i]) / 100;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    return {memory.input<int>("day", n, cuvette::uniform{0, 2557}),
            memory.input<std::uint16_t>("store", n, cuvette::uniform{0, stores}),
            memory.input<unsigned>("price", n, cuvette::uniform{100, 1000000}),
            memory.input<std::uint8_t>("rebate", n, cuvette::uniform{0, 11}),
            memory.accumulator<cents>("total", stores, cents{0})};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.day.size(); ++i) {
      if (a.selected(i)) a.total[a.store[i]] += a.paid(i);
    }
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.day.size() && a.selected(i)) atomicAdd(&a.total[a.store[i]], a.paid(i));
  }

  // A block sums its rows in shared memory first.
  struct privatized {
    static constexpr int items_per_thread = 64;

    __device__ static void kernel(args a) {
      __shared__ cents total[stores];
      for (unsigned s = threadIdx.x; s < stores; s += blockDim.x) total[s] = 0;
      __syncthreads();
      for (std::size_t i = cuvette::thread_index(); i < a.day.size();
           i += cuvette::thread_count()) {
        if (a.selected(i)) atomicAdd(&total[a.store[i]], a.paid(i));
      }
      __syncthreads();
      for (unsigned s = threadIdx.x; s < stores; s += blockDim.x) {
        if (total[s] != 0) atomicAdd(&a.total[s], total[s]);
      }
    }
  };

  using variants = cuvette::variants<privatized>;
};
