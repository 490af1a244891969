#pragma once

#include <cuvette/detail/description.hpp>

#include "cases/catalog.hpp"

namespace cuvette::detail {

/// The part of an experiment that is compiled once for each element type.
struct typed_description {
  std::string type;
  hooks_entry hooks;
  std::vector<variant_entry> variants;
};

struct description {
  explicit description(describe_function describe);

  const typed_description& typed_for(const results::axis_values& params) const;

  /// The bytes of the experiment's `params` struct, or of its `n`, with these values in it.
  std::vector<std::byte> pack(const results::axis_values& params) const;

  cases::experiment_info info;
  experiment_entry entry;
  std::vector<axis_entry> axes;  ///< parallel to the first of `info.axes`
  std::vector<typed_description> types;
};

/// "tiled<16>" from the signature for the type `ns::copy::tiled<16>`.
std::string type_name(std::string_view signature);

}  // namespace cuvette::detail
