#pragma once

#include "base/text.hpp"
#include "simt/fault.hpp"

// Reading fatbins and cubins, which may be damaged.
namespace cuvette::detail::ptx {

[[noreturn]] inline void refuse_device_code(const char* flaw) {
  throw simt::unsupported(fmt::format("the program's device code is damaged: {}", flaw));
}

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    refuse_device_code("a part is cut short");
  return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value{};
  slice(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace cuvette::detail::ptx
