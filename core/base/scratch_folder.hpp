#pragma once

#include <cuvette/error.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/files.hpp"

namespace cuvette::detail::base {

/// A new temporary folder, removed with its content.
class scratch_folder {
 public:
  scratch_folder() : path_(std::filesystem::temp_directory_path() / "cuvette-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw error(system_failure("create", path_));
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }
  std::string file(const std::string& name) const { return path_ + '/' + name; }

 private:
  std::string path_;
};

}  // namespace cuvette::detail::base
