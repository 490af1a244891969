#pragma once

#include <set>

#include "cases/catalog.hpp"

namespace cuvette::detail {

struct selection {
  std::vector<std::string> patterns;  ///< NAME or NAME/VARIANT, each perhaps a glob
  std::vector<std::string> axes;      ///< the `-a` options
};

/// The jobs of a sweep, in a fixed order.
class plan {
 public:
  /// Throws `usage_error` for an unknown name or axis, a bad value, or too many cases.
  plan(std::vector<experiment_info> catalog, const selection& chosen, job_mode mode, bool emulated);

  const std::vector<job>& jobs() const { return jobs_; }
  std::size_t case_count() const;
  const experiment_info& experiment_of(const job& work) const;
  case_record blank(const job& work, std::size_t index) const;

  /// The `case_key` of every case, in order.
  std::vector<std::string> keys() const;

  /// Keeps every `count`th job from number `index`, which starts at 1, so that all shards get
  /// small and large problems.
  void keep_shard(std::size_t index, std::size_t count);

  void remove_cases(const std::set<std::string>& keys);

 private:
  std::vector<experiment_info> catalog_;
  std::vector<job> jobs_;
};

/// The experiments that match a name or glob. Throws `usage_error`, with a suggestion, if none do.
std::vector<const experiment_info*> find_experiments(const std::vector<experiment_info>& catalog,
                                                     const std::string& pattern);

}  // namespace cuvette::detail
