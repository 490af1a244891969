#include <cuvette/detail/registry.hpp>
#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <thread>

#include "base/text.hpp"
#include "cases/protocol.hpp"
#include "device/no_device.hpp"
#include "engine/check_sizes.hpp"
#include "engine/engine.hpp"
#include "engine/measure/count.hpp"
#include "results/record_findings.hpp"

namespace cuvette::detail::engine {
namespace {

/// Never destroyed, so that the command sees the socket close only when this process has ended.
cases::channel& parent() {
  static auto* const only = new cases::channel(base::descriptor(cases::worker_descriptor));
  return *only;
}

void reply(const cases::message& what) {
  // What the experiment printed must come out before the command's own output.
  static_cast<void>(std::fflush(stdout));
  parent().send(what);
}

[[noreturn]] void fail(const cases::worker_failed& news) {
  reply(news);
  _exit(1);
}

void serve_only_the_parent() {
  // Ctrl-C and Slurm signal the whole group. Dying of that would be charged to a case.
  // So would printing into a pipe that was closed.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    static_cast<void>(std::signal(signal, SIG_IGN));
  fcntl(cases::worker_descriptor, F_SETFD, FD_CLOEXEC);
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  // Under a wrapper such as compute-sanitizer, the kernel's parent-death signal does not reach us.
  std::thread([] {
    pollfd hangup{.fd = cases::worker_descriptor, .events = POLLRDHUP, .revents = 0};
    while (poll(&hangup, 1, -1) < 0) {
    }
    _exit(1);
  }).detach();
}

results::run_context open_device() {
  const backend::identity identity = backend::identify();
  results::run_context context;
  context.where = backend::current_target();
  context.device = identity.device;
  context.driver = identity.driver;
  context.runtime = identity.runtime;
  return context;
}

class server {
 public:
  server(span<const registry_entry> registry, build_stamp stamp) : stamp_(stamp) {
    for (const registry_entry& entry : registry) {
      description experiment(entry.describe);
      experiment.info.stem = entry.stem;
      experiment.info.check_sizes = check_sizes(experiment);
      if (const description* other = find(experiment.info.name)) {
        throw usage_error(fmt::format("{}.cu and {}.cu both name their experiment '{}'",
                                      other->info.stem, entry.stem, experiment.info.name));
      }
      experiments_.push_back(std::move(experiment));
    }
  }

  /// Returns false when told to quit.
  bool answer(const cases::message& request) {
    if (std::holds_alternative<cases::catalog_request>(request)) {
      cases::catalog_reply catalog;
      for (const description& each : experiments_) catalog.experiments.push_back(each.info);
      reply(catalog);
    } else if (std::holds_alternative<cases::context_request>(request)) {
      reply(cases::context_reply{context()});
    } else if (const auto* query = std::get_if<cases::counters_request>(&request)) {
      reply(examine_counters(query->metrics));
    } else if (const auto* order = std::get_if<cases::job_request>(&request)) {
      run(order->work, order->options);
      reply(cases::job_finished{});
    }
    return !std::holds_alternative<cases::quit_request>(request);
  }

 private:
  const description* find(const std::string& name) const {
    const auto found = std::ranges::find_if(
        experiments_, [&](const description& each) { return each.info.name == name; });
    return found != experiments_.end() ? &*found : nullptr;
  }

  const results::run_context& context() {
    if (!context_) {
      context_ = open_device();
      context_->revision = stamp_.revision;
      context_->build = stamp_.digest;
      if (!experiments_.empty()) context_->compiler = experiments_.front().entry.compiler;
    }
    return *context_;
  }

  void run(const cases::job& work, const cases::job_options& options) {
    const description* experiment = find(work.at(0).experiment);
    if (experiment == nullptr) throw error("the experiment was removed while the sweep ran");
    const std::string& uuid = context().device.uuid;
    const job_listener listener{
        .begin = [](cases::job_step step,
                    const index_list& suspects) { reply(cases::step_begun{step, suspects}); },
        .finish =
            [&](std::size_t index, results::case_record record) {
              record.device_uuid = uuid;
              reply(cases::case_finished{index, std::move(record)});
            }};
    run_job(*experiment, work, options, listener);
  }

  build_stamp stamp_;
  std::vector<description> experiments_;
  std::optional<results::run_context> context_;
};

}  // namespace

int serve(const registry_entry* entries, std::size_t count, build_stamp stamp) {
  struct stat about{};
  if (fstat(cases::worker_descriptor, &about) != 0 || !S_ISSOCK(about.st_mode)) {
    base::write_all(STDERR_FILENO, "This program is started by the 'cuvette' command.\n");
    return 2;
  }
  serve_only_the_parent();
  // By lines, so that what a kernel printed before it crashed is not lost.
  static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
  try {
    server experiments({entries, count}, stamp);
    do {
      while (const std::optional<cases::message> request = parent().next()) {
        if (!experiments.answer(*request)) return 0;
      }
    } while (parent().receive());
  } catch (const backend::no_device_error& cause) {
    fail({.cause = cause.what(), .has_no_device = true});
  } catch (const bad_input_file& cause) {
    fail({.cause = cause.what(), .is_usage_error = true});
  } catch (...) {
    const failure cause = current_failure();
    fail({cause.state, cause.message, cause.found});
  }
  return 1;
}

void fail_assertion(const char* condition, const char* file, unsigned line) {
  const auto place = results::source_place::in(file, line);
  fail({.cause = fmt::format("assert({}) failed at {}", condition, place.text()),
        .found = finding_at(results::finding_kind::failed_assertion, place)});
}

}  // namespace cuvette::detail::engine
