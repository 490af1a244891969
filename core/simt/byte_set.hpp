#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace cuvette::detail::simt {

/// Some of the bytes of a buffer, by offset. It takes a bit for each, in the pages that have any.
class byte_set {
 public:
  bool empty() const { return pages_.empty(); }

  bool contains(std::size_t offset) const { return (word(offset / 64) >> offset % 64 & 1) != 0; }

  void insert(std::size_t first, std::size_t count) { assign(first, count, true); }
  void erase(std::size_t first, std::size_t count) { assign(first, count, false); }
  void insert(const byte_set& other);

  /// Makes `count` bytes from `first` on like those of `source` from `source_first` on.
  void copy(std::size_t first, const byte_set& source, std::size_t source_first, std::size_t count);

  std::optional<std::size_t> first_in_common(const byte_set& other) const;

  /// Whether it has any of these bytes.
  bool meets(std::size_t first, std::size_t count) const;

  /// Whether it has all of them.
  bool covers(std::size_t first, std::size_t count) const;

 private:
  static constexpr std::size_t page_words = 512;
  using page = std::array<std::uint64_t, page_words>;

  std::uint64_t word(std::size_t index) const {
    const std::size_t number = index / page_words;
    return number < pages_.size() && pages_[number] ? (*pages_[number])[index % page_words] : 0;
  }

  page& writable(std::size_t number);
  void assign(std::size_t first, std::size_t count, bool value);

  std::vector<std::unique_ptr<page>> pages_;
};

}  // namespace cuvette::detail::simt
