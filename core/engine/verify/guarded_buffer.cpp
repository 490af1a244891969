#include "engine/verify/guarded_buffer.hpp"

#include "base/hash.hpp"
#include "base/text.hpp"
#include "device/host_memory.hpp"
#include "device/target.hpp"
#include "experiment/scalars.hpp"

namespace cuvette::detail::engine {
namespace {

constexpr std::size_t zone_bytes = 8192;

/// Around an input, NaN, so that a stray read spoils the result. Around the rest, finite values,
/// so that even `x[n] *= 2` shows, and different ones for each buffer, so that copying does too.
std::uint64_t guard_pattern(const buffer_info& buffer) {
  if (buffer.role == buffer_role::input) return 0xFFFB'FFFB'FFFB'FFFB;
  return 0x3C01'3C01'3C01'3C01 | (base::hash_text(buffer.name) & 0x01FF'01FF'01FF'01FF);
}

}  // namespace

guarded_buffer::guarded_buffer(const buffer_info& buffer)
    // A checker sees stray reads as well, but only if they fall outside the allocation.
    : zone_(backend::traits_of(backend::current_target()).checks_accesses ? 0 : zone_bytes),
      memory_(backend::allocate(buffer.bytes() + 2 * zone_.size())) {
  backend::label(memory_.get(), buffer.name.c_str(), buffer.element_size,
                 buffer.role == buffer_role::input);
  backend::repeat_pattern(zone_.data(), guard_pattern(buffer), zone_.size());
  backend::upload(memory_.get(), zone_.data(), zone_.size());
  backend::upload(data() + buffer.bytes(), zone_.data(), zone_.size());
}

std::string guarded_buffer::inspect_guards(const buffer_info& buffer) {
  std::string flaw;
  std::vector<std::byte> found(zone_.size());
  const auto element = static_cast<std::int64_t>(buffer.element_size);
  for (std::byte* zone : {data() + buffer.bytes(), data() - zone_.size()}) {
    backend::download(found.data(), zone, found.size());
    if (found == zone_) continue;
    backend::upload(zone, zone_.data(), zone_.size());

    std::vector<std::int64_t> elements;
    std::size_t first_byte = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i] == zone_[i]) continue;
      const std::int64_t offset = zone + i - data();
      const std::int64_t index = (offset < 0 ? offset - element + 1 : offset) / element;
      if (elements.empty()) first_byte = i;
      if (elements.empty() || elements.back() != index) elements.push_back(index);
    }
    const std::size_t scalar = first_byte - first_byte % buffer.scalar.size;
    const std::string value = buffer.scalar.kind == number_kind::opaque
                                  ? "a struct"
                                  : scalar_text(buffer.scalar, &found[scalar]);
    flaw = fmt::format(
        "out-of-bounds write of {}[{}], {} its {} ({} outside; got {}, expected no write)",
        buffer.name, elements.front(), zone < data() ? "before the start of" : "past the end of",
        base::counted(buffer.count, "element"), elements.size(), value);
  }
  return flaw;
}

}  // namespace cuvette::detail::engine
