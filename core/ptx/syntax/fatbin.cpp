#include "ptx/syntax/fatbin.hpp"

#include <elf.h>

#include <cstring>
#include <vector>

#include "base/shared_library.hpp"
#include "base/text.hpp"
#include "simt/fault.hpp"

namespace cuvette::detail::ptx {
namespace {

[[noreturn]] void refuse_fatbin(const char* flaw) {
  throw simt::unsupported(fmt::format("the program's device code is damaged: {}", flaw));
}

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) refuse_fatbin("a part is cut short");
  return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value{};
  slice(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// NVIDIA documents none of this layout.
struct entry_header {
  static constexpr std::uint16_t ptx = 1, cubin = 2;
  static constexpr std::uint64_t lz4 = 0x2000, zstd = 0x8000;

  std::uint16_t kind, version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  std::uint32_t packed_bytes, unknown[2], architecture, name_offset, name_bytes;
  std::uint64_t flags, reserved, unpacked_bytes;
};

struct fatbin_entry {
  entry_header header;
  std::string_view payload;
};

template <class Function>
Function* unpacker(const char* library, const char* name) {
  auto* found = base::shared_library{library}.find<Function>(name);
  if (found == nullptr) {
    throw simt::unsupported(fmt::format(
        "the program's device code is compressed; install {}, or give nvcc --no-compress",
        library));
  }
  return found;
}

std::string content_of(const fatbin_entry& entry) {
  const entry_header& header = entry.header;
  if ((header.flags & (entry_header::lz4 | entry_header::zstd)) == 0)
    return std::string(entry.payload);
  const std::string_view packed = slice(entry.payload, 0, header.packed_bytes);
  if (header.unpacked_bytes > 1U << 30 || packed.size() > 1U << 30 ||
      header.unpacked_bytes > 1000 * packed.size()) {
    refuse_fatbin("a part claims to be too large");
  }
  std::string content(header.unpacked_bytes, '\0');
  const std::size_t made =
      (header.flags & entry_header::zstd) != 0
          ? unpacker<std::size_t(void*, std::size_t, const void*, std::size_t)>(
                "libzstd.so.1", "ZSTD_decompress")(content.data(), content.size(), packed.data(),
                                                   packed.size())
          : unpacker<int(const char*, char*, int, int)>("liblz4.so.1", "LZ4_decompress_safe")(
                packed.data(), content.data(), static_cast<int>(packed.size()),
                static_cast<int>(content.size()));
  if (made != content.size()) refuse_fatbin("a part cannot be decompressed");
  return content;
}

/// The section `.nv.info` lists attributes, some of which are a kernel's symbol and a number.
void read_facts(std::string_view cubin, device_code& code) {
  const auto elf = read_at<Elf64_Ehdr>(cubin, 0);
  const auto header_of = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(cubin, elf.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto section = [&](std::size_t index) {
    return slice(cubin, header_of(index).sh_offset, header_of(index).sh_size);
  };
  const auto name_in = [&](std::size_t table, std::size_t offset) {
    const std::string_view rest = slice(section(table), offset, section(table).size() - offset);
    return rest.substr(0, rest.find('\0'));
  };
  constexpr char sized = 4, stack_size = 0x12, register_count = 0x2F;
  for (std::size_t index = 0; index < elf.e_shnum; ++index) {
    if (name_in(elf.e_shstrndx, header_of(index).sh_name) != ".nv.info") continue;
    const std::size_t symbols = header_of(index).sh_link;
    const std::string_view list = section(index);
    for (std::size_t at = 0; at + 4 <= list.size();
         at += 4 + (list[at] == sized ? read_at<std::uint16_t>(list, at + 2) : 0)) {
      const char attribute = list[at + 1];
      if (list[at] != sized || (attribute != stack_size && attribute != register_count)) continue;
      const auto symbol = read_at<Elf64_Sym>(
          section(symbols), read_at<std::uint32_t>(list, at + 4) * sizeof(Elf64_Sym));
      auto& facts = code.kernels[std::string(name_in(header_of(symbols).sh_link, symbol.st_name))];
      const auto value = read_at<std::int32_t>(list, at + 8);
      if (attribute == register_count) facts.registers = value & 0xFF;
      if (attribute == stack_size) facts.stack_bytes = std::max(value, 0);
    }
  }
}

}  // namespace

std::size_t fatbin_size(std::string_view start) {
  if (read_at<std::uint32_t>(start, 0) != 0xBA55ED50) return 0;
  return read_at<std::uint16_t>(start, 6) + read_at<std::uint64_t>(start, 8);
}

device_code read_fatbin(std::string_view image, int most) {
  if (fatbin_size(image) == 0) refuse_fatbin("it is no fatbin");
  const std::string_view all =
      slice(image, read_at<std::uint16_t>(image, 6), read_at<std::uint64_t>(image, 8));
  std::vector<fatbin_entry> entries;
  for (std::size_t at = 0; at < all.size();) {
    const auto header = read_at<entry_header>(all, at);
    if (header.header_bytes < sizeof header) refuse_fatbin("a header is too short");
    entries.push_back({header, slice(all, at + header.header_bytes, header.payload_bytes)});
    at += header.header_bytes + header.payload_bytes;
  }
  const auto merit = [&](const fatbin_entry& each) {
    const std::int64_t architecture = each.header.architecture;
    return architecture <= most ? architecture : -architecture;
  };
  const fatbin_entry* best = nullptr;
  for (const fatbin_entry& each : entries) {
    if (each.header.kind == entry_header::ptx && (best == nullptr || merit(each) > merit(*best)))
      best = &each;
  }
  if (best == nullptr) return {};
  device_code code{content_of(*best), static_cast<int>(best->header.architecture % 1000)};
  code.text.resize(std::strlen(code.text.c_str()));
  for (const fatbin_entry& each : entries) {
    if (each.header.kind == entry_header::cubin &&
        each.header.architecture == best->header.architecture) {
      read_facts(content_of(each), code);
    }
  }
  return code;
}

}  // namespace cuvette::detail::ptx
