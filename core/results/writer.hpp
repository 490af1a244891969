#pragma once

#include "base/file_claim.hpp"
#include "results/record.hpp"

namespace cuvette::detail::results {

/// Keeps a results file valid while a run adds to it, at a constant cost for each case.
class results_writer {
 public:
  /// Throws `usage_error` if `path` cannot be written, or another run writes it. An existing file
  /// is not touched yet. `resumes` promises that the run takes over its cases.
  explicit results_writer(const std::string& path, bool resumes = false);

  /// Stores the cases of `so_far` that are new since the last call. The first call replaces any
  /// older file, which stays at `backup_path` until `finish`. A stream gets nothing before that.
  void update(const run& so_far);

  void finish(const run& all);

  std::string backup_path() const { return path_ + ".cuvette-backup"; }

  /// Where an unfinished run that this one replaced is kept, if there was one. It stays there until
  /// a complete run has all of its cases.
  const std::string& set_aside() const { return set_aside_; }

 private:
  void keep_older_file();
  void start(const run& so_far);
  void remove_what_is_repeated(const run& all);
  std::string unfinished_path(int number) const;

  std::string path_;
  base::file_claim claim_;
  bool resumes_;
  std::string set_aside_;
  base::descriptor file_;
  std::size_t stored_ = 0;
  std::size_t tail_offset_ = 0;
};

}  // namespace cuvette::detail::results
