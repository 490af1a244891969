#include "results/writer.hpp"

#include <cuvette/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "results/file.hpp"

namespace cuvette::detail::results {
namespace {

bool write_at(int file, std::size_t offset, const std::string& text) {
  return lseek(file, static_cast<off_t>(offset), SEEK_SET) >= 0 && base::write_all(file, text);
}

}  // namespace

results_writer::results_writer(std::string path) : path_(std::move(path)) {
  base::prepare_output(path_);
  if (!base::is_stream(path_)) path_ = base::resolve_links(path_);
}

void results_writer::start(const run& so_far) {
  namespace fs = std::filesystem;
  // An existing backup is from before an interrupted run, and is the one worth keeping.
  if (fs::exists(path_) && !fs::exists(backup_path())) {
    std::error_code failure;
    fs::create_hard_link(path_, backup_path(), failure);
    if (failure) base::write_file(backup_path(), base::read_file(path_));
  }
  const std::string text = without_tail(so_far);
  base::write_file(path_, text + tail(false));
  file_ = base::descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file_) throw usage_error(base::system_failure("write", path_));
  tail_offset_ = text.size();
}

void results_writer::update(const run& so_far) {
  if (base::is_stream(path_)) return;
  if (file_) {
    // One write replaces the closing brackets, so a kill finds the file whole before or after.
    const std::string lines = case_lines(so_far, stored_);
    if (!write_at(file_.get(), tail_offset_, lines + tail(false))) {
      const std::string cause = base::system_failure("write", path_);
      const bool restored =
          write_at(file_.get(), tail_offset_, tail(false)) &&
          ftruncate(file_.get(), static_cast<off_t>(tail_offset_ + tail(false).size())) == 0;
      throw usage_error(cause + (restored ? "; the earlier cases are safe in it" : ""));
    }
    tail_offset_ += lines.size();
  } else {
    start(so_far);
  }
  stored_ = so_far.cases.size();
}

void results_writer::finish(const run& all) {
  if (!all.complete && !base::is_stream(path_)) return;  // `update` has stored all there is
  base::write_file(path_, to_json(all));
  if (!base::is_stream(path_)) unlink(backup_path().c_str());
}

}  // namespace cuvette::detail::results
