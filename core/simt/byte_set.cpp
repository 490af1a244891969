#include "simt/byte_set.hpp"

#include <algorithm>
#include <bit>

namespace cuvette::detail::simt {
namespace {

/// Calls `visit(word, bits, done)` for each word of a range; `done` counts the bytes before it.
template <class Visit>
void for_each_word(std::size_t first, std::size_t count, const Visit& visit) {
  for (std::size_t done = 0; done < count;) {
    const std::size_t at = first + done;
    const std::size_t length = std::min(count - done, 64 - at % 64);
    visit(at / 64, ~std::uint64_t{0} >> (64 - length) << at % 64, done);
    done += length;
  }
}

}  // namespace

byte_set::page& byte_set::writable(std::size_t number) {
  if (number >= pages_.size()) pages_.resize(number + 1);
  if (!pages_[number]) pages_[number] = std::make_unique<page>();
  return *pages_[number];
}

void byte_set::assign(std::size_t first, std::size_t count, bool value) {
  for_each_word(first, count, [&](std::size_t index, std::uint64_t bits, std::size_t) {
    if (value) {
      writable(index / page_words)[index % page_words] |= bits;
    } else if ((word(index) & bits) != 0) {
      writable(index / page_words)[index % page_words] &= ~bits;
    }
  });
}

void byte_set::insert(const byte_set& other) {
  for (std::size_t number = 0; number < other.pages_.size(); ++number) {
    if (!other.pages_[number]) continue;
    page& mine = writable(number);
    for (std::size_t i = 0; i < page_words; ++i) mine[i] |= (*other.pages_[number])[i];
  }
}

void byte_set::copy(std::size_t first, const byte_set& source, std::size_t source_first,
                    std::size_t count) {
  for_each_word(first, count, [&](std::size_t index, std::uint64_t bits, std::size_t done) {
    const std::size_t from = source_first + done;
    std::uint64_t theirs = source.word(from / 64) >> from % 64;
    if (from % 64 != 0) theirs |= source.word(from / 64 + 1) << (64 - from % 64);
    std::uint64_t& mine = writable(index / page_words)[index % page_words];
    mine = (mine & ~bits) | (theirs << std::countr_zero(bits) & bits);
  });
}

std::optional<std::size_t> byte_set::first_in_common(const byte_set& other) const {
  for (std::size_t number = 0; number < std::min(pages_.size(), other.pages_.size()); ++number) {
    for (std::size_t i = 0; pages_[number] && other.pages_[number] && i < page_words; ++i) {
      const std::uint64_t both = (*pages_[number])[i] & (*other.pages_[number])[i];
      if (both != 0) return (number * page_words + i) * 64 + std::countr_zero(both);
    }
  }
  return std::nullopt;
}

bool byte_set::covers(std::size_t first, std::size_t count) const {
  std::uint64_t missing = 0;
  for_each_word(first, count, [&](std::size_t index, std::uint64_t bits, std::size_t) {
    missing |= ~word(index) & bits;
  });
  return missing == 0;
}

bool byte_set::meets(std::size_t first, std::size_t count) const {
  std::uint64_t found = 0;
  for_each_word(first, count, [&](std::size_t index, std::uint64_t bits, std::size_t) {
    found |= word(index) & bits;
  });
  return found != 0;
}

}  // namespace cuvette::detail::simt
