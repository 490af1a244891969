#include "engine/lazy_data.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"
#include "engine/verify/fill.hpp"

namespace cuvette::detail::engine {

lazy_data::lazy_data(const problem& source, std::uint64_t seed) : source_(source), seed_(seed) {
  args_ = source.arguments([&](std::size_t, const buffer_spec& spec) {
    const buffer_info info(spec);
    buffers_.push_back({info, allocation(backend::allocate(info.bytes()))});
    if (info.starts_with_data() && !info.initial_tensor)
      buffers_.back().filled.resize(ceil_div(spec.count, chunk));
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
  for (buffer& each : buffers_) {
    const std::size_t offset = address - reinterpret_cast<std::uintptr_t>(each.memory.get());
    if (offset >= each.info.bytes() || each.filled.empty()) continue;
    const std::size_t chunk_bytes = chunk * each.info.element_size;
    const std::size_t end = std::min(offset + size, each.info.bytes());
    for (std::size_t i = offset / chunk_bytes; i * chunk_bytes < end; ++i) {
      if (!each.filled[i]) fill_around(each, i);
    }
  }
}

void lazy_data::fill_around(buffer& target, std::size_t needed) {
  const std::size_t first = needed / target.batch * target.batch;
  const auto fill_batch = [&](const buffer_spec& spec) {
    void* data = backend::host_view(target.memory.get());
    for (std::size_t i = first; i < std::min(first + target.batch, target.filled.size()); ++i) {
      if (!target.filled[i])
        fill(spec, {seed_}, data, i * chunk, std::min((i + 1) * chunk, spec.count));
      target.filled[i] = true;
    }
  };
  // What a spec refers to lives only during the call that describes the buffer. That call may be
  // slow, as when it reads files, so each fills enough to be worth it.
  const base::stopwatch whole;
  double filling = 0;
  source_.arguments([&](std::size_t index, const buffer_spec& spec) {
    if (&buffers_.at(index) == &target) {
      const base::stopwatch part;
      fill_batch(spec);
      filling = part.seconds();
    }
    return buffers_[index].memory.get();
  });
  constexpr double negligible_seconds = 20e-6;
  const double overhead = whole.seconds() - filling;
  if (overhead > std::max(filling, negligible_seconds)) {
    target.batch = std::min(2 * target.batch, target.filled.size());
  } else if (4 * overhead < filling) {
    target.batch = std::max<std::size_t>(target.batch / 2, 1);
  }
}

}  // namespace cuvette::detail::engine
