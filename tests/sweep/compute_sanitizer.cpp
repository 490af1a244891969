#include "sweep/compute_sanitizer.hpp"

#include <cuvette/error.hpp>

#include <cstdlib>
#include <filesystem>

#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "cases/plan.hpp"
#include "support/errors.hpp"
#include "sweep/worker_pool.hpp"

using namespace cuvette::detail;

namespace {

/// Checks some right kernels under a script in the tool's place, which may write to "$log".
std::vector<results::case_record> check_under(const std::string& script) {
  const base::scratch_folder folder;
  const std::string tool = folder.file("compute-sanitizer");
  base::write_file(tool, R"(#!/bin/sh
while [ "$1" != --log-file ]; do shift; done
log=${2%/*}/$$.log
)" + script + "\nexec \"$3\"\n");
  std::filesystem::permissions(tool, std::filesystem::perms::owner_all);
  const std::string path = base::environment("PATH");
  setenv("PATH", fmt::format("{}:{}", tool.substr(0, tool.rfind('/')), path).c_str(), 1);
  const std::shared_ptr<void> restore(nullptr, [&](void*) { setenv("PATH", path.c_str(), 1); });

  const sweep::worker_pool workers({.where = backend::target::cpu}, results::run_mode::run);
  const cases::plan chosen(workers.catalog, {{"copy/baseline"}, {"n=[1:4]"}},
                           results::run_mode::check, cases::default_size::small);
  std::vector<results::case_record> records;
  sweep::dispatch_under_sanitizer(
      chosen.jobs(), workers.slots.front().command, {"memcheck"},
      {.job = {.mode = results::run_mode::check}},
      {[&](results::case_record record) { records.push_back(std::move(record)); }});
  return records;
}

}  // namespace

TEST_CASE("compute-sanitizer's own errors are no verdict on a kernel") {
  CHECK(check_under("").size() == 4);
  for (const std::string ending : {"", "; exit 255"}) {
    const std::string message = thrown<cuvette::usage_error>([&] {
      check_under("echo '========= Error: unsupported driver version' > \"$log\"" + ending);
    });
    check_mentions(message, "unsupported driver version");
    check_mentions(message, "--sanitizer none");
  }
}
