#include "ptx/syntax/fatbin.hpp"

#include <cstring>
#include <vector>

#include "base/shared_library.hpp"
#include "ptx/syntax/bytes.hpp"

namespace cuvette::detail::ptx {
namespace {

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
    refuse_device_code("a part claims to be too large");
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
  if (made != content.size()) refuse_device_code("a part cannot be decompressed");
  return content;
}

}  // namespace

std::size_t fatbin_size(std::string_view start) {
  if (read_at<std::uint32_t>(start, 0) != 0xBA55ED50) return 0;
  return read_at<std::uint16_t>(start, 6) + read_at<std::uint64_t>(start, 8);
}

device_code read_fatbin(std::string_view image, int most) {
  if (fatbin_size(image) == 0) refuse_device_code("it is no fatbin");
  const std::string_view all =
      slice(image, read_at<std::uint16_t>(image, 6), read_at<std::uint64_t>(image, 8));
  std::vector<fatbin_entry> entries;
  for (std::size_t at = 0; at < all.size();) {
    const auto header = read_at<entry_header>(all, at);
    if (header.header_bytes < sizeof header) refuse_device_code("a header is too short");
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
      code.cubin = content_of(each);
      code.kernels = read_facts(code.cubin);
    }
  }
  return code;
}

}  // namespace cuvette::detail::ptx
