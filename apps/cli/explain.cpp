#include <cuvette/error.hpp>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/log.hpp"
#include "cli/options.hpp"
#include "report/explain/data.hpp"
#include "report/explain/document.hpp"
#include "results/metric.hpp"
#include "sweep/explanations.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::cli {
namespace {

struct explain_request {
  sweep_options sweep;
  sweep::code_listings listings;
  std::string json;
  std::string page;

  /// Only for the checks that all outputs get.
  output_paths outputs() const { return {.json = json, .markdown = page}; }
};

void require_few(const cases::plan& chosen) {
  constexpr std::size_t most = 1000;  // all of their listings are held in memory
  if (chosen.case_count() <= most) return;
  throw usage_error(
      fmt::format("that is {} cases, and explain takes {} at most; 'cuvette predict' takes more",
                  chosen.case_count(), most));
}

/// Returns the exit status. Under `auto`, it is no failure if there is no GPU.
int measure_beside(sweep_options options, model::explained_run& all) {
  const std::optional<backend::target> asked = options.workers.where;
  if (asked && asked != backend::target::gpu) return 0;
  options.workers.where = backend::target::gpu;
  options.run.counters = {results::metric::default_set};
  options.run.emulates_counters = false;
  try {
    return run_sweep(
        options, {.choose_machine =
                      [](const auto&, const cases::plan& chosen) {
                        require_few(chosen);
                        return std::optional<model::machine>();
                      },
                  .show = [&](const results::run& timed, const auto&) { all.measured = timed; }});
  } catch (const sweep::no_gpu_error& cause) {
    if (asked) throw;
    log::detail(fmt::format("nothing is measured, since {}", cause.what()));
    return 0;
  }
}

model::machine machine_to_explain(const sweep_options& options, const model::explained_run& all) {
  if (options.run.predict_for) return *options.run.predict_for;
  if (all.measured) {
    if (const auto own = sweep::machine_for(all.measured->context)) return *own;
    log::info(
        "predicting for the h200, since this GPU has no profile; 'cuvette calibrate' measures one");
  }
  return model::find_machine("h200", sweep::machine_folders());
}

/// A file that is given by path is built again whenever it changes, and needs no such time.
std::optional<std::filesystem::file_time_type> time_of_build(const sweep::worker_pool& tracers) {
  if (!tracers.origin.experiments.files.empty()) return std::nullopt;
  return std::filesystem::last_write_time(tracers.slots.at(0).command.start.words.at(0));
}

void publish_explanation(const explain_request& request, const model::explained_run& all,
                         report::source_files sources) {
  const report::document whole = report::document_of(all, sources);
  if (!request.json.empty()) base::write_file(request.json, report::to_json(all, sources));
  if (!request.page.empty())
    base::write_file(request.page, report::to_html(whole, sweep::support_folder()));
  const bool aside = request.outputs().uses_standard_output();
  print(report::to_text(whole, print_in_colour(aside)), aside);
  if (!request.page.empty() && !base::is_stream(request.page))
    log::info("the page is in '" + request.page + "'");
}

int explain_cases(const explain_request& request) {
  sweep_options options = request.sweep;
  const bool lists_code = request.listings.ptx || request.listings.sass;
  if (lists_code && options.workers.where == backend::target::cpu)
    throw usage_error("--ptx and --sass list what nvcc compiled, so not under --backend cpu");
  request.outputs().prepare(options.names);
  options.workers.output = sweep::worker_output::discarded;
  model::explained_run all;
  const int measuring_status = measure_beside(options, all);

  if (options.workers.where == backend::target::gpu) options.workers.where.reset();
  options.run.predict_for = machine_to_explain(options, all);
  sweep::explainer explainer(request.listings);
  explainer.attach_to(options.run);
  const auto choose_machine = [&](const auto&, const cases::plan& chosen) {
    require_few(chosen);
    return options.run.predict_for;
  };
  const auto show = [&](const results::run& traced, const sweep::worker_pool& tracers) {
    all.predicted = traced;
    all.launches = explainer.take_launches();
    publish_explanation(request, all, report::source_files(time_of_build(tracers)));
    if (tracers.context.backend_name() == "cpu")
      log::info("the cpu backend traced this, so instructions and registers are not known");
    if (!explainer.lack_of_operands().empty())
      log::info("machine instructions have their mnemonics alone: " + explainer.lack_of_operands());
  };
  return std::max(measuring_status,
                  run_sweep(options, {.choose_machine = choose_machine, .show = show}));
}

}  // namespace

subcommand explain_command() {
  const auto request = std::make_shared<explain_request>();
  sweep_options& options = request->sweep;
  return {
      "explain",
      "Show where a kernel's time goes, line by line, and what to try; needs no GPU",
      {selection_options(options),
       {machine_option(options, "The profile to predict for (default: this GPU's, or h200)"),
        cache_option(options),
        backend_option(options, "auto measures too if there is a GPU; ptx and cpu only trace"),
        jobs_option(options, "Trace so many cases at once"),
        {"--ptx", "", "List the PTX beneath each line", into(request->listings.ptx)},
        {"--sass", "", "List the machine code beneath each line", into(request->listings.sass)}},
       build_options(options),
       grouped("Output (- is standard output)",
               {{"--json", "FILE", "Write the explanation as data", into(request->json)},
                {"-o,--output", "FILE", "Write it as one HTML page", into(request->page)}})},
      "cuvette explain transpose/baseline --sass\n"
      "cuvette explain transpose/tiled -a padding=0,1 -o tiled.html",
      [request] { return explain_cases(*request); }};
}

}  // namespace cuvette::detail::cli
