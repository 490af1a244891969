#include "results/writer.hpp"

#include <cuvette/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "results/case_index.hpp"
#include "results/file.hpp"

namespace cuvette::detail::results {
namespace {

bool write_at(int file, std::size_t offset, const std::string& text) {
  return lseek(file, static_cast<off_t>(offset), SEEK_SET) >= 0 && base::write_all(file, text);
}

std::string prepared(const std::string& path) {
  base::prepare_output(path);
  return base::is_stream(path) ? path : base::resolve_links(path);
}

/// None if the file is a complete run, or no run at all.
std::vector<case_record> unfinished_cases(const std::string& path) try {
  run older = recover_results(path);
  return older.complete ? std::vector<case_record>{} : std::move(older.cases);
} catch (const usage_error&) {
  return {};
}

}  // namespace

results_writer::results_writer(const std::string& path, bool resumes)
    : path_(prepared(path)), claim_(path_), resumes_(resumes) {}

std::string results_writer::unfinished_path(int number) const {
  return fmt::format("{}.unfinished-{}", path_, number);
}

void results_writer::keep_older_file() {
  if (!std::filesystem::exists(path_)) return;
  if (!resumes_ && !unfinished_cases(path_).empty()) {
    int number = 1;
    while (std::filesystem::exists(unfinished_path(number))) ++number;
    set_aside_ = unfinished_path(number);
  }
  const std::string copy = set_aside_.empty() ? backup_path() : set_aside_;
  // An existing backup is from before an interrupted run, and is the one worth keeping.
  if (std::filesystem::exists(copy)) return;
  std::error_code failure;
  std::filesystem::create_hard_link(path_, copy, failure);
  if (failure) base::write_file(copy, base::read_file(path_));
}

void results_writer::remove_what_is_repeated(const run& all) {
  const case_index ours(all.cases);
  const auto is_repeated = [&](const case_record& each) { return ours.find(each.id) != nullptr; };
  for (int number = 1; std::filesystem::exists(unfinished_path(number)); ++number) {
    const std::string path = unfinished_path(number);
    const std::vector<case_record> theirs = unfinished_cases(path);
    if (theirs.empty() || !std::ranges::all_of(theirs, is_repeated)) continue;
    unlink(path.c_str());
    if (path == set_aside_) set_aside_.clear();
  }
}

void results_writer::start(const run& so_far) {
  keep_older_file();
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
  if (!file_ && !base::is_stream(path_)) keep_older_file();
  base::write_file(path_, to_json(all));
  if (base::is_stream(path_)) return;
  unlink(backup_path().c_str());
  remove_what_is_repeated(all);
}

}  // namespace cuvette::detail::results
