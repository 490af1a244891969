#pragma once

#include <cuvette/detail/buffer_spec.hpp>

namespace cuvette::detail::engine {

/// Gives elements [begin, end) of the host array `data` their initial values. Random values depend
/// only on the seed, the buffer's name and the index.
void fill(const buffer_spec& spec, std::uint64_t seed, void* data, std::size_t begin,
          std::size_t end);

}  // namespace cuvette::detail::engine
