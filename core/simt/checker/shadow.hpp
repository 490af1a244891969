#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "simt/checker/ordering.hpp"

namespace cuvette::detail::simt {

/// The accesses to one word or byte that a later access could race with.
struct history {
  stamp write;
  std::array<stamp, 2> reads;    ///< the latest, and the one hardest to be ordered after
  std::array<stamp, 2> atomics;  ///< likewise
};

/// A history for each word of memory that was touched, or each byte where bytes were.
class shadow_memory {
 public:
  /// Calls `visit(history&, address)` for each word or byte of the range.
  template <class Visit>
  void for_each(std::uintptr_t address, std::size_t size, const Visit& visit) {
    const bool whole_words = (address | size) % word == 0;
    for (const std::uintptr_t end = address + size; address < end;) {
      std::vector<history>& page = page_at(address / page_bytes);
      if (!whole_words && page.size() < page_bytes) split_words(page);
      const std::size_t step = page.size() < page_bytes ? word : 1;
      visit(page[address % page_bytes / step], address);
      address += step;
    }
  }

 private:
  static constexpr std::size_t word = 4;
  static constexpr std::size_t page_bytes = 128;

  std::vector<history>& page_at(std::uintptr_t index) {
    if (last_ == nullptr || index != last_index_) {
      last_ = &pages_.try_emplace(index, page_bytes / word).first->second;
      last_index_ = index;
    }
    return *last_;
  }

  static void split_words(std::vector<history>& page) {
    page.resize(page_bytes);
    for (std::size_t byte = page_bytes - 1; byte > 0; --byte) page[byte] = page[byte / word];
  }

  std::unordered_map<std::uintptr_t, std::vector<history>> pages_;
  std::vector<history>* last_ = nullptr;
  std::uintptr_t last_index_ = 0;
};

}  // namespace cuvette::detail::simt
