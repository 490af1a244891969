#pragma once

#include <array>
#include <memory>
#include <unordered_map>

#include "simt/checker/knowledge.hpp"

namespace cuvette::detail::simt {

/// Who made an access, where and when; 0 for none. From the highest bits: its time, the number of
/// its site, whether it is asynchronous, and its thread. So stamps compare as their times do.
using stamp = std::uint64_t;

inline constexpr stamp stamp_thread = 0x3FF;
inline constexpr stamp stamp_asynchronous = 0x400;
inline constexpr int stamp_site_shift = 11;
inline constexpr int stamp_time_shift = 29;
inline constexpr std::size_t most_sites = 1 << (stamp_time_shift - stamp_site_shift);

constexpr stamp first_stamp_of(moment time) { return time << stamp_time_shift; }

/// The accesses to 4 KiB that a later one could race with: a cell for each word, or for each byte
/// or two where such were accessed. Each role has a plane, which costs nothing until it is written.
class shadow_page {
 public:
  static constexpr std::size_t bytes = 4096;

  /// Of reads and strong writes, it keeps the latest and the one hardest to be ordered after.
  enum role : std::uint8_t { write, read, far_read, update, far_update, roles };

  shadow_page() { planes_.fill(blank.data()); }

  stamp get(role plane, std::size_t cell) const { return planes_[plane][cell]; }
  bool has(role plane) const { return owned_[plane] != nullptr; }
  void set(role plane, std::size_t cell, stamp value) { writable(plane)[cell] = value; }
  const stamp* cells(role plane) const { return planes_[plane]; }
  stamp* writable(role plane) {
    if (!has(plane)) allocate(plane);
    return owned_[plane].get();
  }

  /// Makes the cells small enough for an access.
  void fit(std::uintptr_t address, std::size_t size) {
    while (((address | size) & (cell_bytes() - 1)) != 0) halve_cells();
  }
  std::size_t cell_bytes() const { return std::size_t{1} << shift_; }
  std::size_t cell_of(std::uintptr_t address) const { return address % bytes >> shift_; }

 private:
  static constexpr std::array<stamp, bytes> blank{};

  [[gnu::noinline]] void allocate(role plane);
  [[gnu::noinline]] void halve_cells();

  int shift_ = 2;
  std::array<const stamp*, roles> planes_{};
  std::array<std::unique_ptr<stamp[]>, roles> owned_;
};

class shadow_memory {
 public:
  shadow_page& page_at(std::uintptr_t address) {
    const std::uintptr_t number = address / shadow_page::bytes;
    // Buffers lie at round distances, so the higher bits count too.
    recent& slot = recent_[(number ^ number >> 9) % recent_.size()];
    if (slot.number != number) slot = {number, &page_numbered(number)};
    return *slot.page;
  }

 private:
  struct recent {
    std::uintptr_t number = UINTPTR_MAX;
    shadow_page* page = nullptr;
  };

  [[gnu::noinline]] shadow_page& page_numbered(std::uintptr_t number) { return pages_[number]; }

  std::unordered_map<std::uintptr_t, shadow_page> pages_;
  std::array<recent, 256> recent_{};
};

}  // namespace cuvette::detail::simt
