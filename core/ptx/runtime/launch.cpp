#include "ptx/runtime/launch.hpp"

#include <cuvette/error.hpp>

#include <cstring>

#include "base/text.hpp"
#include "ptx/machine/grid.hpp"
#include "ptx/runtime/model.hpp"
#include "ptx/sass/compiled_kernel.hpp"
#include "ptx/sass/convergence.hpp"
#include "simt/checker/checker.hpp"
#include "simt/tracer/tracer.hpp"

namespace cuvette::detail::ptx {
namespace {

std::int64_t most_resident(const launch_request& request) {
  const device_model& model = emulated_model();
  return std::int64_t{std::max(model.multiprocessors, emulated_properties().multiprocessors)} *
         model.resident_blocks(request.kernel->resources(), request.shape.block.count(),
                               request.shape.shared_bytes);
}

void require_clusters(const launch_request& request) {
  const auto refuse = [&](const std::string& why) {
    throw launch_refusal{
        cudaErrorInvalidClusterSize,
        fmt::format("a cluster of {} blocks {}", backend::to_string(request.cluster), why)};
  };
  if (request.cluster == extent{}) return;
  if (emulated_model().architecture < 90) refuse("needs a GPU of compute capability 9.0 or later");
  try {
    backend::require_whole_clusters(request.cluster, request.shape.grid);
  } catch (const launch_error& cause) {
    throw launch_refusal{cudaErrorInvalidClusterSize, cause.what()};
  }
  if (request.cluster != request.kernel->code()->kernel().cluster.value_or(request.cluster))
    refuse("differs from the kernel's __cluster_dims__");
  if (request.cluster.count() > request.kernel->largest_cluster)
    refuse("is too large; 8 fit, or 16 with cudaFuncAttributeNonPortableClusterSizeAllowed");
}

void require_launchable(const launch_request& request) {
  kernel_record& kernel = *request.kernel;
  const geometry& shape = request.shape;
  const backend::kernel_resources needs = kernel.resources();
  cudaError_t code =
      CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
  try {
    backend::require_device_accepts(shape, emulated_properties());
    const int bound = kernel.code()->kernel().max_threads;
    const bool by_registers =
        shape.block.count() > needs.max_threads && (bound == 0 || shape.block.count() <= bound);
    code = by_registers ? cudaErrorLaunchOutOfResources : cudaErrorInvalidValue;
    backend::require_kernel_accepts(shape, needs, emulated_properties());
  } catch (const launch_error& cause) {
    throw launch_refusal{code, cause.what()};
  }
  const std::size_t limit = kernel.most_dynamic_shared_bytes();
  if (shape.shared_bytes > limit) {
    throw launch_refusal{
        cudaErrorInvalidValue,
        fmt::format("{} bytes of dynamic shared memory exceed the kernel's limit of {}, which "
                    "cudaFuncSetAttribute can raise",
                    shape.shared_bytes, limit)};
  }
  if (request.cooperative && shape.grid.count() > most_resident(request)) {
    throw launch_refusal{
        cudaErrorCooperativeLaunchTooLarge,
        fmt::format("a cooperative grid of {} blocks exceeds the {} that can be resident at once",
                    backend::to_string(shape.grid), most_resident(request))};
  }
  require_clusters(request);
}

/// One launch, which may run its kernel twice.
class launch_run {
 public:
  launch_run(const launch_request& request, const host_trace& trace)
      : request_(request), trace_(trace) {
    if (!request.cooperative) return;
    // Cooperative groups keep the grid's barrier here.
    workspace_ = &device_memory::instance().allocate(64, memory_kind::device, "the grid's barrier");
    workspace_->where.written = nullptr;
    workspace_->where.kind = simt::region_kind::variable;
  }
  launch_run(const launch_run&) = delete;
  launch_run& operator=(const launch_run&) = delete;
  ~launch_run() {
    if (workspace_ != nullptr) device_memory::instance().release(*workspace_);
  }

  /// Runs the unoptimized code on the first block, the last and then as many as a budget allows,
  /// and undoes what they did. Any part of a grid is how some GPU might start, so what is found
  /// there is true.
  void try_unoptimized() {
    kernel_record& kernel = *request_.kernel;
    simt::finding_log& log = simt::finding_log::instance();
    if (std::exchange(kernel.trials_round, log.round()) != log.round()) kernel.trial_steps = 0;
    constexpr u64 budget = 1 << 19;
    if (kernel.trial_steps > 4 * budget || kernel.code(code_version::unoptimized) == nullptr)
      return;
    std::int64_t started = 0;
    const auto next_cluster = [&]() -> std::optional<std::int64_t> {
      if (started == clusters()) return std::nullopt;
      ++started;
      return started == 2 ? clusters() - 1 : std::max<std::int64_t>(started - 2, 0);
    };
    undo_log undo;
    try {
      run_checked(code_version::unoptimized,
                  {.next_cluster = next_cluster, .undo = &undo, .budget = budget});
    } catch (const trial_over&) {  // NOLINT(bugprone-empty-catch)
    } catch (const simt::unsupported& cause) {
      // If the optimized code has the same instruction, it is refused there.
      log.add(simt::finding_kind::crash, {},
              fmt::format("only optimized code was checked: {}", cause.what()),
              simt::severity::warning);
    }
    kernel.trial_steps += steps_;
  }

  void run_whole(footprint* touched) {
    std::int64_t started = 0;
    const auto next_cluster = [&] {
      return started < clusters() ? std::optional(started++) : std::nullopt;
    };
    const launch_options options{
        .next_cluster = next_cluster, .touched = touched, .printed = &timeline::instance().printed};
    checks_launches() ? run_checked(code_version::optimized, options)
                      : run(launched(code_version::optimized), options);
  }

  void trace(simt::trace_session& session) {
    launched_kernel code = launched(code_version::optimized);
    sass::compiled_kernel compiled(code.code, request_.kernel->file_code());
    const auto facts_of = [&](simt::code_site site) { return compiled.facts_of(site); };
    simt::tracer tracer(code, request_.shape, session, request_.cluster, facts_of);
    const auto next_cluster = [&] { return tracer.next_block(); };
    const std::vector<u32> ranks = sass::convergence_ranks(*code.code.entry().code);
    try {
      run(code, {.next_cluster = next_cluster, .watcher = &tracer, .traces = true, .ranks = ranks});
    } catch (const simt::fault& cause) {
      // A sample of the blocks may well wait for the others.
      if (cause.found().kind != to_string(simt::finding_kind::deadlock)) throw;
      throw simt::unsupported("its blocks wait for each other, so a few of them cannot be traced");
    }
    results::launch_trace launch = tracer.result();
    compiled.describe(launch, tracer.runs(), session.lists_code);
    session.add_launch(std::move(launch));
  }

  void watch_indices(simt::trace_session& session) {
    launched_kernel code = launched(code_version::watching_indices);
    const auto no_facts = [](simt::code_site) { return simt::site_facts{}; };
    simt::tracer for_data(code, request_.shape, session, request_.cluster, no_facts);
    std::optional<std::int64_t> last = clusters() - 1;
    const auto next_cluster = [&] { return std::exchange(last, std::nullopt); };
    try {
      run(code, {.next_cluster = next_cluster, .watcher = &for_data, .budget = 1 << 18},
          code_version::watching_indices);
    } catch (const simt::fault&) {  // NOLINT(bugprone-empty-catch): an overflow may well cause one
    }
    if (index_.share > session.index.share)
      session.index = {index_.size, index_.share, code.source_line(index_.site)};
  }

 private:
  std::int64_t clusters() const { return request_.shape.grid.count() / request_.cluster.count(); }

  launched_kernel launched(code_version version) {
    return {*request_.kernel->code(version), request_.kernel->resources(), launch_line_};
  }

  void run(const launched_kernel& code, launch_options options,
           code_version version = code_version::optimized) {
    const auto function_at = [&](u64 address) {
      return request_.kernel->function_at(address, version);
    };
    options.function_at = function_at;
    options.cluster = request_.cluster;
    options.has_explicit_clusters = request_.cluster != extent{} || code.code.kernel().cluster;
    options.most_resident = most_resident(request_);
    options.multiprocessors = emulated_properties().multiprocessors;
    options.workspace = workspace_ != nullptr ? workspace_->where.address : 0;
    options.index = &index_;
    grid all(code, request_.shape, options);
    all.run();
    steps_ = all.steps();
  }

  void run_checked(code_version version, launch_options options) {
    const launched_kernel code = launched(version);
    simt::checker checker(code, request_.shape, request_.cluster.count() > 1);
    options.watcher = &checker;
    options.checks = true;
    try {
      run(code, options, version);
    } catch (...) {
      checker.finish();
      throw;
    }
    checker.finish();
  }

  const launch_request& request_;
  const host_trace& trace_;
  std::optional<simt::source_place> line_;
  std::function<simt::source_place()> launch_line_ = [this] {
    return line_ ? *line_ : line_.emplace(trace_.line());
  };
  allocation* workspace_ = nullptr;
  largest_index index_;
  u64 steps_ = 0;
};

cudaError_t code_of(const results::finding& found) {
  using enum simt::finding_kind;
  return found.kind == to_string(illegal_address)     ? cudaErrorIllegalAddress
         : found.kind == to_string(misaligned_access) ? cudaErrorMisalignedAddress
         : found.kind == to_string(failed_assertion)  ? cudaErrorAssert
                                                      : cudaErrorLaunchFailure;
}

/// As on a GPU, a fault shows only in later calls.
void run_launch(const launch_request& request, const host_trace& trace, footprint* touched) {
  const auto fail = [](const auto& cause, simt::severity weight) {
    simt::finding_log::instance().add_fatal(cause.found(), cause.what(), weight);
    poison_context(code_of(cause.found()));
  };
  try {
    launch_run run(request, trace);
    if (simt::trace_session* session = simt::trace_session::recording()) {
      session->watches_indices ? run.watch_indices(*session) : run.trace(*session);
    } else {
      if (checks_launches()) run.try_unoptimized();
      run.run_whole(touched);
    }
  } catch (const simt::fault& cause) {
    fail(cause, simt::severity::fault);
  } catch (const simt::trap& cause) {
    fail(cause, simt::severity::crash);
  } catch (const error& cause) {
    give_up(cause.what());
  }
  if (touched == nullptr) return;
  for (const auto& [serial, part] : touched->parts) {
    allocation* owner = device_memory::instance().find(part.address);
    for (const auto how : {footprint::writes, footprint::updates}) {
      if (owner != nullptr) owner->written.insert(part.bytes[how]);
    }
  }
}

}  // namespace

operation prepare_launch(launch_request request, void** arguments) {
  const function& entry = request.kernel->code()->kernel();
  if (request.cluster == extent{}) request.cluster = entry.cluster.value_or(extent{});
  require_launchable(request);
  const std::vector<std::size_t> offsets = parameter_offsets(entry);
  std::vector<std::byte> packed(offsets.back());
  for (std::size_t i = 0; i < entry.parameters.size(); ++i) {
    demand(arguments != nullptr);
    std::memcpy(packed.data() + offsets[i], arguments[i], entry.parameters[i].size);
  }
  operation made{"the kernel " + request.kernel->name(),
                 [request, packed](const operation& self, footprint* touched) {
                   std::ranges::copy(packed, request.kernel->arguments().bytes);
                   run_launch(request, self.trace, touched);
                 }};
  made.trace.kernel = request.kernel->name();
  return made;
}

operation checked_launch(const void* kernel, dim3 grid, dim3 block, void** arguments,
                         std::size_t shared_bytes, bool cooperative, extent cluster) try {
  const geometry shape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes};
  return prepare_launch({&find_kernel(kernel), shape, cooperative, cluster}, arguments);
} catch (const launch_refusal& cause) {
  refuse_launch(cause, kernel);
}

void refuse_launch(launch_refusal cause, const void* kernel) {
  const cudaError_t code = cause.code;
  cause.trace.kernel = find_kernel(kernel).name();
  if (std::ranges::none_of(unread_refusals(), [&](const launch_refusal& old) {
        return old.trace.returns == cause.trace.returns;
      })) {
    unread_refusals().push_back(std::move(cause));
  }
  throw status{code};
}

}  // namespace cuvette::detail::ptx
