#include <cuvette/error.hpp>

#include <limits>

#include "base/text.hpp"
#include "cases/axes.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "report/models.hpp"
#include "report/summary.hpp"
#include "results/file.hpp"

namespace cuvette::detail::cli {
namespace {

struct model_request {
  std::string file;
  std::vector<std::string> axes;
  output_paths output;
};

std::vector<double> wanted_sizes(const std::vector<std::string>& axes) {
  std::vector<double> sizes;
  for (const std::string& text : axes) {
    const cases::axis_option option(text);
    if (option.name() != results::size_axis)
      throw usage_error(fmt::format("-a '{}': a model predicts along n alone", text));
    for (const results::axis_value& n : option.values_for(
             {.name = results::size_axis, .least = 1, .most = std::int64_t{1} << 62})) {
      sizes.push_back(results::as_number(&n).value_or(1));
    }
  }
  return sizes;
}

int fit_models(const model_request& request) {
  const std::vector<double> sizes = wanted_sizes(request.axes);
  request.output.prepare({request.file});
  const results::run all = results::read_results(request.file);
  const std::vector<model::series_model> models = model::fit_series(all);
  if (models.empty())
    throw usage_error(fmt::format("'{}' has no case with an axis n", request.file));
  const bool aside = request.output.uses_standard_output();
  print(fmt::format("{}\n{}", base::printable(report::headline(all.context)),
                    report::to_text(models, sizes, all.context.emulated(), print_in_colour(aside))),
        aside);
  if (!request.output.json.empty())
    base::write_file(request.output.json, report::to_json(models, sizes, all.context));
  return 0;
}

}  // namespace

subcommand model_command() {
  const auto request = std::make_shared<model_request>();
  return {
      "model",
      "Fit each variant's time against its size",
      {{{.names = "RESULTS",
         .value = "",
         .help = "A results file with several values of n",
         .take = into(request->file),
         .required = true},
        {"-a,--axis", "n=VALUES", "Predict these sizes", into(request->axes), true},
        {"--json", "FILE", "Write the models as JSON; - is standard output",
         into(request->output.json)}}},
      "cuvette run copy -a 'n[pow2]=[12:28]' --json copy.json\ncuvette model copy.json -a n=1e9",
      [request] { return fit_models(*request); }};
}

}  // namespace cuvette::detail::cli
