#pragma once

#include "base/files.hpp"

namespace cuvette::detail::base {

/// Keeps other processes from claiming the same output file. It ends with the process, however that
/// dies. A stream needs none, and gets none.
class file_claim {
 public:
  /// Throws `usage_error` if another has it.
  explicit file_claim(const std::string& path);
  file_claim(const file_claim&) = delete;
  file_claim& operator=(const file_claim&) = delete;
  ~file_claim();

 private:
  std::string lock_path_;  // beside the file, which is itself replaced as it is written
  descriptor lock_;
};

}  // namespace cuvette::detail::base
