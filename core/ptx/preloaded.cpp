// What the runtime does as a shared library, in a program under `cuvette exec`. It checks every
// launch, and appends what it finds to the file that CUVETTE_FINDINGS names.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/files.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "ptx/runtime/launch.hpp"
#include "results/finding_notes.hpp"

namespace cuvette::detail::ptx {
namespace {

// Each note is written at once, since the program may never return.
void send(const results::finding_note& note) {
  const std::string path = base::environment(results::finding_note::variable);
  const base::descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (file) base::write_all(file.get(), note.text());
}

void tell(const simt::logged_finding& entry) {
  using enum results::finding_note::category;
  const bool ends = entry.weight == simt::severity::unsupported;
  send({ends                                      ? unsupported
        : entry.weight == simt::severity::warning ? warning
                                                  : finding,
        entry.found});
  if (!ends) return;
  timeline::instance().wait_for_all();
  static_cast<void>(std::fflush(nullptr));
  _exit(2);
}

void report_unread(const launch_refusal& refusal) {
  const simt::source_place place = refusal.trace.line();
  simt::finding_log::instance().add(
      simt::finding_kind::launch_error, place,
      fmt::format("launch error{}, and its thread never asked for the last error: {}",
                  at_line(place), refusal.reason));
}

struct program_watch {
  program_watch() {
    if (base::environment(results::finding_note::variable).empty()) return;
    std::error_code unknown;
    send({results::finding_note::category::started,
          {.kind = {}, .file = std::filesystem::read_symlink("/proc/self/exe", unknown)}});
    checks_launches() = true;
    simt::finding_log::instance().listener = tell;
    on_first_call() = [] { send({results::finding_note::category::runtime_used, {}}); };
  }
  program_watch(const program_watch&) = delete;
  program_watch& operator=(const program_watch&) = delete;

  ~program_watch() {
    const std::scoped_lock locked(runtime_lock());
    timeline::instance().wait_for_all();
    for (const auto& of_thread : all_unread_refusals())
      std::ranges::for_each(of_thread, report_unread);
  }
};

const program_watch watch;

}  // namespace
}  // namespace cuvette::detail::ptx
