// The probe side of a hash join: looks up n keys in a half-full table with linear probing.

#include <cuvette/experiment.cuh>

#include <bit>
#include <vector>

struct hashjoin : cuvette::experiment<hashjoin> {
  static constexpr auto description = "Finds the partners of n rows in a hash table";
  static constexpr cuvette::default_sizes default_sizes{.gpu = 10000000, .cpu = 2000};

  struct alignas(8) slot {
    unsigned key;  ///< 0 if the slot is empty
    int row;
  };

  /// The slot that holds `key`, or the empty one where it would go.
  __host__ __device__ static unsigned find(const slot* table, unsigned mask, unsigned key) {
    unsigned hash = (key ^ (key >> 16)) * 0x85ebca6bU;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35U;
    unsigned place = (hash ^ (hash >> 16)) & mask;
    while (table[place].key != key && table[place].key != 0) place = (place + 1) & mask;
    return place;
  }

  struct args {
    cuvette::span<const slot> table;
    cuvette::span<const unsigned> keys;
    cuvette::span<int> partner;  ///< -1 for none

    __host__ __device__ void probe(std::size_t i) const {
      partner[i] = table[find(table.data(), static_cast<unsigned>(table.size() - 1), keys[i])].row;
    }
  };

  static args arguments(cuvette::workspace& memory, std::size_t n) {
    const auto slots = static_cast<unsigned>(std::bit_ceil(n / 4 + 2));
    std::vector<slot> table(slots, slot{0, -1});
    for (unsigned key = 1; key <= slots / 2; ++key)
      table[find(table.data(), slots - 1, key)] = {key, static_cast<int>(key - 1)};
    return {memory.input<slot>("table", slots, [table](std::size_t i) { return table[i]; }),
            memory.input<unsigned>("keys", n, cuvette::uniform{1, 2 + 0.625 * slots}),
            memory.output<int>("partner", n)};
  }

  static void reference(args a) {
    for (std::size_t i = 0; i < a.keys.size(); ++i) a.probe(i);
  }

  __device__ static void kernel(args a) {
    const std::size_t i = cuvette::thread_index();
    if (i < a.keys.size()) a.probe(i);
  }
};
