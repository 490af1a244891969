#pragma once

#include "base/files.hpp"
#include "results/record.hpp"

namespace cuvette::detail::results {

/// Keeps a results file valid while a run adds to it, at a constant cost for each case.
class results_writer {
 public:
  /// Throws `usage_error` if `path` cannot be written. An existing file is not touched yet.
  explicit results_writer(std::string path);

  /// Stores the cases of `so_far` that are new since the last call. The first call replaces any
  /// older file, which stays at `backup_path` until `finish`. A stream gets nothing before that.
  void update(const run& so_far);

  void finish(const run& all);

  std::string backup_path() const { return path_ + ".cuvette-backup"; }

 private:
  void start(const run& so_far);

  std::string path_;
  base::descriptor file_;
  std::size_t stored_ = 0;
  std::size_t tail_offset_ = 0;
};

}  // namespace cuvette::detail::results
