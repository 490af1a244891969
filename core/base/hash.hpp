#pragma once

#include <cuvette/host_device.hpp>

#include <cstdint>
#include <string_view>

namespace cuvette::detail::base {

/// The SplitMix64 finalizer: a bijection in which every input bit reaches every output bit.
CUVETTE_HOST_DEVICE constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

/// Number `index` of the random sequence `key`. With no state, any part can be made on its own.
CUVETTE_HOST_DEVICE constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) {
  return mix(key + (index + 1) * 0x9E3779B97F4A7C15);
}

/// FNV-1a. It detects change, and is no defence against forgery.
constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return mix(hash);
}

}  // namespace cuvette::detail::base
