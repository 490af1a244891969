#include "engine/lazy_data.hpp"

#include <algorithm>

#include "engine/verify/fill.hpp"

namespace cuvette::detail::engine {

lazy_data::lazy_data(const problem& source, std::uint64_t seed) : source_(source), seed_(seed) {
  args_ = source.arguments([&](std::size_t, const buffer_spec& spec) {
    const buffer_info info(spec);
    buffers_.push_back({info, allocation(backend::allocate(info.bytes()))});
    backend::label(buffers_.back().memory.get(), info.name.c_str(), info.element_size);
    if (info.initial_tensor)
      read_tensor(*info.initial_tensor, backend::host_view(buffers_.back().memory.get()));
    return buffers_.back().memory.get();
  });
  // Hooks such as `setup` read without notice, and what they read tends to be small.
  constexpr std::size_t small = std::size_t{1} << 18;
  for (const buffer& each : buffers_) {
    if (each.info.bytes() <= small) {
      touch(reinterpret_cast<std::uintptr_t>(each.memory.get()), each.info.bytes());
    }
  }
}

double lazy_data::least_bytes_moved() const {
  double bytes = 0;
  for (const buffer& each : buffers_) bytes += each.info.least_traffic();
  return bytes;
}

bool lazy_data::holds_doubles(const std::string& name) const {
  return std::ranges::any_of(buffers_, [&](const buffer& each) {
    const scalar_type type = each.info.scalar;
    return each.info.name == name && type.kind == number_kind::real && type.size == sizeof(double);
  });
}

void lazy_data::touch(std::uintptr_t address, std::size_t size) {
  constexpr std::size_t chunk = 256;  // elements
  for (buffer& each : buffers_) {
    const std::size_t offset = address - reinterpret_cast<std::uintptr_t>(each.memory.get());
    if (offset >= each.info.bytes() || !each.info.starts_with_data() || each.info.initial_tensor)
      continue;
    const std::size_t chunk_bytes = chunk * each.info.element_size;
    for (std::size_t i = offset / chunk_bytes; i * chunk_bytes < offset + size; ++i) {
      if (!each.filled.insert(i).second) continue;
      // A spec's function of the index lives only during the call that describes the buffer.
      source_.arguments([&](std::size_t index, const buffer_spec& spec) {
        void* memory = buffers_.at(index).memory.get();
        if (&buffers_[index] == &each) {
          fill(spec, {seed_}, backend::host_view(memory), i * chunk,
               std::min((i + 1) * chunk, spec.count));
        }
        return memory;
      });
    }
  }
}

}  // namespace cuvette::detail::engine
