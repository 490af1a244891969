#pragma once

#include <cuvette/detail/function_ref.hpp>

#include "cases/catalog.hpp"
#include "cases/job.hpp"

namespace cuvette::detail::cases {

struct selection {
  std::vector<std::string> patterns;  ///< NAME or NAME/VARIANT, each perhaps a glob
  std::vector<std::string> axes;      ///< the `-a` options
  std::string baseline{};             ///< a variant, or nothing for each experiment's own
};

/// The jobs of a sweep, in a fixed order.
class plan {
 public:
  /// Throws `usage_error` for an unknown name or axis, a bad value, or too many cases.
  plan(const std::vector<experiment_info>& catalog, const selection& chosen, results::run_mode mode,
       default_size size);

  const std::vector<job>& jobs() const { return jobs_; }
  std::size_t case_count() const;

  /// The same cases in their order, with jobs cut up if they are too few to keep `workers` busy.
  /// Each piece builds its problem anew, and cannot be timed in turns with the others.
  std::vector<job> jobs_to_share(std::size_t workers) const;

  /// The chosen experiments, as a results file describes them.
  const std::vector<results::experiment_record>& experiments() const { return experiments_; }

  /// Whether all sizes were left to their defaults.
  bool chooses_sizes() const { return chooses_sizes_; }

  /// Whether they were left to the small defaults, at which a prediction would say little.
  bool is_scaled_down() const { return scaled_down_; }

  /// Of all cases in their order. Shards with the same one belong together.
  std::string digest() const;

  /// Keeps every `count`th job from number `index`, which starts at 1, so that all shards get
  /// small and large problems.
  void keep_shard(std::size_t index, std::size_t count);

  void keep_cases(function_ref<bool(const results::case_id&)> is_wanted);

  /// For each of its variants that an earlier run has, takes that run's cases in place of its own,
  /// as far as they still exist.
  void repeat(const std::vector<experiment_info>& catalog, const results::run& earlier);

 private:
  std::vector<job> jobs_;
  std::vector<results::experiment_record> experiments_;
  bool chooses_sizes_ = true;
  bool scaled_down_ = false;
};

/// The experiments that match a name or glob. Throws `usage_error`, with a suggestion, if none do.
std::vector<const experiment_info*> find_experiments(const std::vector<experiment_info>& catalog,
                                                     const std::string& pattern);

}  // namespace cuvette::detail::cases
