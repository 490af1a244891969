#pragma once

#include <cstddef>

namespace cuvette::detail {

struct description;

}  // namespace cuvette::detail

namespace cuvette::detail::engine {

struct registry_entry {
  const char* stem;  ///< of the experiment's file
  void (*describe)(description&);
};

constexpr bool stems_are_distinct(const registry_entry* entries, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (__builtin_strcmp(entries[i].stem, entries[j].stem) == 0) return false;
    }
  }
  return true;
}

/// A worker's `main`: answers the command until told to quit.
int serve(const registry_entry* entries, std::size_t count, const char* revision);

}  // namespace cuvette::detail::engine
