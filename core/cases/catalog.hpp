#pragma once

#include "device/target.hpp"
#include "results/record.hpp"

// What a worker's experiments offer: plain data that the command understands too.
namespace cuvette::detail::cases {

/// Which default of a size applies: an emulator takes the small one.
enum class default_size : std::uint8_t { full, small };

constexpr default_size default_size_on(backend::target where) {
  return backend::traits_of(where).emulated ? default_size::small : default_size::full;
}

enum class axis_kind : std::uint8_t { integer, single, real, name, text };

struct axis_info {
  std::string name;
  axis_kind kind = axis_kind::integer;
  results::axis_value initial{};
  std::int64_t least = 0;  ///< of an integer
  std::int64_t most = 0;
  std::vector<std::string> choices{};  ///< of a name

  // Of a size: a `size_axis`, or an integer named `n`.
  std::int64_t small = 0;  ///< replaces the initial value in emulation
  std::int64_t multiple_of = 1;

  bool is_size() const { return small != 0; }
  results::axis_value default_value(default_size size) const {
    return size == default_size::small && is_size() ? results::axis_value(small) : initial;
  }
};

/// A value for each of an experiment's size axes.
using shape = std::vector<std::int64_t>;

struct variant_info {
  std::string name;
  results::axis_values constants;
  bool gpu_only = false;
  bool takes_blocksize = false;
  bool timing_only = false;
};

struct experiment_info {
  std::string name;
  std::string description;
  std::string stem;    ///< of its file
  std::string file{};  ///< its absolute path, when it was compiled
  std::vector<shape> check_sizes{};
  bool has_args = false;
  std::vector<axis_info> axes;
  std::vector<variant_info> variants;  ///< the baseline first

  results::experiment_record record() const;

  /// A block size of 0 leaves it to the experiment.
  results::case_id make_id(const results::axis_values& problem, std::size_t variant,
                           std::int64_t blocksize) const;

  // These take apart what `make_id` gave.
  std::size_t variant_of(const results::case_id& id) const;
  results::axis_values problem_of(const results::case_id& id) const;

  /// The same problem, with each size at its full default.
  results::axis_values at_full_size(results::axis_values problem) const;

  results::axis_values sizes_in(const results::axis_values& problem) const;
};

}  // namespace cuvette::detail::cases
