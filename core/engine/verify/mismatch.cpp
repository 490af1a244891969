#include "engine/verify/mismatch.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <vector>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "experiment/scalars.hpp"

namespace cuvette::detail::engine {
namespace {

struct matches_found {
  std::size_t first = SIZE_MAX;
  std::size_t count = 0;
};

template <class Predicate>
matches_found find_all(std::size_t count, const Predicate& predicate) {
  matches_found all;
  std::mutex lock;
  base::parallel_for(count, [&](std::size_t begin, std::size_t end) {
    matches_found part;
    for (std::size_t i = begin; i < end; ++i) {
      if (predicate(i) && part.count++ == 0) part.first = i;
    }
    const std::scoped_lock locked(lock);
    all = {std::min(all.first, part.first), all.count + part.count};
  });
  return all;
}

const std::byte* at(const buffer_info& buffer, const void* data, std::size_t index) {
  return static_cast<const std::byte*>(data) + index * buffer.scalar.size;
}

std::string text_at(const buffer_info& buffer, const void* data, std::size_t index) {
  return scalar_text(buffer.scalar, at(buffer, data, index));
}

bool holds_pattern(const buffer_info& buffer, const void* data, std::size_t index,
                   std::uint64_t pattern) {
  for (std::size_t i = index * buffer.scalar.size; i < (index + 1) * buffer.scalar.size; ++i) {
    if (load<std::uint8_t>(data, i) != static_cast<std::uint8_t>(pattern >> i % 8 * 8))
      return false;
  }
  return true;
}

/// The scalars that differ in any bit, and for which `counts` holds.
template <class Predicate>
matches_found find_different(const buffer_info& buffer, const void* a, const void* b,
                             const Predicate& counts) {
  if (buffer.scalar.kind == number_kind::opaque) {
    return find_all(buffer.count, [&](std::size_t i) {
      return std::memcmp(at(buffer, a, i), at(buffer, b, i), buffer.scalar.size) != 0 && counts(i);
    });
  }
  return visit_bits(buffer.scalar, [&]<class T>(T) {
    return find_all(buffer.scalars(),
                    [&](std::size_t i) { return load<T>(a, i) != load<T>(b, i) && counts(i); });
  });
}

/// NaN is close to nothing, and an infinity only to itself.
bool close(double got, double expected, const tolerance& allowed) {
  return got == expected ||
         (std::isfinite(expected) &&
          std::fabs(got - expected) <= allowed.absolute + allowed.relative * std::fabs(expected));
}

std::string share(const buffer_info& buffer, std::size_t count) {
  const bool whole_elements = buffer.scalar.size == buffer.element_size;
  return fmt::format("{} of {}", count,
                     base::counted(buffer.scalars(), whole_elements ? "element" : "value"));
}

bool any_real(const buffer_info& buffer, const void* data, const auto& predicate) {
  return visit_real(buffer.scalar, [&]<class T>(T) {
    for (std::size_t i = 0; i < buffer.scalars(); ++i) {
      if (predicate(static_cast<double>(load<T>(data, i)))) return true;
    }
    return false;
  });
}

}  // namespace

double typical_magnitude(const buffer_info& buffer, const void* data) {
  if (!is_real(buffer.scalar)) return 0;
  constexpr std::size_t most = 1024;
  const std::size_t count = buffer.scalars();
  std::vector<double> sample;
  const auto take = [&](double value) {
    if (std::isfinite(value) && value != 0) sample.push_back(std::fabs(value));
    return sample.size() == most;
  };
  // At random places, since a fixed stride could fall in step with the data.
  for (std::size_t i = 0; i < most && count > most; ++i) {
    take(load_real(buffer.scalar, at(buffer, data, base::random_bits(0, i) % count)));
  }
  if (sample.empty()) any_real(buffer, data, take);
  if (sample.empty()) return 0;
  const auto middle = sample.begin() + static_cast<std::ptrdiff_t>((sample.size() - 1) / 2);
  std::ranges::nth_element(sample, middle);
  return *middle;
}

// docs/verification.md gives the reasons for these numbers.
tolerance choose_tolerance(const buffer_info& buffer, const void* expected,
                           const tolerance_inputs& inputs) {
  if (!is_real(buffer.scalar)) return {};
  if (inputs.chosen && !inputs.chosen->absolute_from_data) return inputs.chosen->value;
  const double magnitude = typical_magnitude(buffer, expected);
  if (inputs.chosen)
    return {inputs.chosen->value.relative, inputs.chosen->value.relative * magnitude};

  const auto outputs = static_cast<double>(buffer.scalars());
  const double depth = std::max(inputs.operations / outputs, 1.0);
  const double growth = std::clamp(std::pow(depth, 0.25) / 4, 1.0, 8.0);
  const double relative = epsilon(buffer.scalar) * (buffer.scalar.size == 2 ? 2 : 256 * growth);
  double absolute = relative * magnitude;
  if (outputs < 64) {  // these few may all be small by cancellation, and so hide the true scale
    const double from_inputs = relative * inputs.input_magnitude * std::sqrt(depth);
    absolute =
        std::max(absolute, std::min(from_inputs, std::min(128 * relative, 0.25) * magnitude));
    if (depth > 64) absolute = std::min(absolute, std::max(relative, 0.004) * magnitude);
  }
  return {relative, absolute};
}

std::string find_flaw_in_reference(const buffer_info& buffer, const void* expected,
                                   const tolerance& allowed) {
  if (!is_real(buffer.scalar)) return "";
  const matches_found nan = visit_real(buffer.scalar, [&]<class T>(T) {
    return find_all(buffer.scalars(), [&](std::size_t i) {
      return std::isnan(static_cast<double>(load<T>(expected, i))) &&
             !(holds_pattern(buffer, expected, i, poison) && buffer.optional(i));
    });
  });
  if (nan.count > 0) {
    const std::string where =
        fmt::format("{} ({})", buffer.place(nan.first), share(buffer, nan.count));
    if (!holds_pattern(buffer, expected, nan.first, poison)) {
      return fmt::format("the reference gives NaN for {}; choose inputs in its domain", where);
    }
    return fmt::format(
        "the reference never wrote {}; an output that is read, or written only in part, is an "
        "accumulator or inout",
        where);
  }
  if (!(allowed.relative >= 0 && allowed.absolute >= 0)) {
    return fmt::format("the tolerance of '{}' is negative or NaN", buffer.name);
  }
  const bool zeros_fail = any_real(buffer, expected, [&](double value) {
    return !std::isnan(value) && !close(0, value, allowed);
  });
  if (!zeros_fail && typical_magnitude(buffer, expected) > 0) {
    return fmt::format(
        "the tolerance (relative {}, absolute {}) is refused: all zeros would pass for '{}'",
        allowed.relative, allowed.absolute, buffer.name);
  }
  return "";
}

bool contains_poison(const buffer_info& buffer, const void* expected) {
  if (is_real(buffer.scalar)) return false;
  if (buffer.scalar.kind == number_kind::opaque) return true;  // any one member might
  return find_all(buffer.scalars(), [&](std::size_t i) {
           return holds_pattern(buffer, expected, i, poison);
         }).count > 0;
}

std::string find_mismatch(const buffer_info& buffer, const void* got, const void* expected,
                          const tolerance& allowed, std::optional<std::uint64_t> unwritten) {
  const auto never_written = [&](std::size_t i) {
    return unwritten && holds_pattern(buffer, got, i, *unwritten);
  };
  const auto left_out_by_both = [&](std::size_t i) {
    return never_written(i) && holds_pattern(buffer, expected, i, poison) && buffer.optional(i);
  };
  matches_found wrong;
  if (is_real(buffer.scalar)) {
    wrong = visit_real(buffer.scalar, [&]<class T>(T) {
      return find_all(buffer.scalars(), [&](std::size_t i) {
        return !close(static_cast<double>(load<T>(got, i)),
                      static_cast<double>(load<T>(expected, i)), allowed) &&
               !left_out_by_both(i);
      });
    });
  } else {
    wrong =
        find_different(buffer, got, expected, [&](std::size_t i) { return !left_out_by_both(i); });
  }
  if (wrong.count == 0) return "";
  const std::size_t first = wrong.first;
  const bool surplus = holds_pattern(buffer, expected, first, poison) && buffer.optional(first);
  return fmt::format("{}{}{}; got {}, expected {})", buffer.place(first),
                     never_written(first) ? " was never written (" : " is wrong (",
                     share(buffer, wrong.count), text_at(buffer, got, first),
                     surplus ? "no write" : text_at(buffer, expected, first));
}

std::string find_changed_input(const buffer_info& buffer, const void* got, const void* original) {
  const matches_found changed =
      find_different(buffer, got, original, [](std::size_t) { return true; });
  if (changed.count == 0) return "";
  return fmt::format("the input {} was changed ({}; got {}, expected {})",
                     buffer.place(changed.first), share(buffer, changed.count),
                     text_at(buffer, got, changed.first), text_at(buffer, original, changed.first));
}

void sort_elements(const buffer_info& buffer, void* data) {
  if (buffer.scalar.kind == number_kind::opaque || buffer.scalar.size != buffer.element_size) {
    throw error(fmt::format("any_order needs plain numbers; give '{}' a comparison", buffer.name));
  }
  visit_bits(buffer.scalar, [&]<class T>(T) {
    // Maps bit patterns to their numeric order, in which NaN has a place too.
    const auto rank = [&](T bits) -> T {
      constexpr T sign = T{1} << (8 * sizeof(T) - 1);
      if (is_real(buffer.scalar)) return (bits & sign) != 0 ? ~bits : bits | sign;
      return buffer.scalar.kind == number_kind::signed_integer ? bits ^ sign : bits;
    };
    std::ranges::sort(static_cast<T*>(data), static_cast<T*>(data) + buffer.count, {}, rank);
  });
}

}  // namespace cuvette::detail::engine
