// Finds where each of n random keys belongs in a sorted table of n, by binary search.

#include <cuvette/experiment.cuh>

struct bisection : cuvette::experiment<bisection> {
  static constexpr auto description = "Lower bounds of n keys in a sorted table";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 1000000, .cpu = 3000};

  struct args {
    cuvette::span<const int> table;
    cuvette::span<const int> keys;
    cuvette::span<int> places;

    __host__ __device__ int lower_bound(int key) const {
      int low = 0;
      int high = static_cast<int>(table.size());
      while (low < high) {
        const int middle = (low + high) / 2;
        if (table[middle] < key) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto rising = [](std::size_t i) { return static_cast<int>(8 * i + i * i % 7); };
    return {memory.input<int>("table", n, rising),
            memory.input<int>("keys", n, cuvette::uniform{0, 8 * static_cast<double>(n)}),
            memory.output<int>("places", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.keys.size(); ++i) a.places[i] = a.lower_bound(a.keys[i]);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.keys.size()) a.places[i] = a.lower_bound(a.keys[i]);
  }
};
