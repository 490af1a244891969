#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/log.hpp"
#include "cli/output.hpp"
#include "model/calibration.hpp"
#include "report/models.hpp"
#include "sweep/calibration.hpp"
#include "sweep/predictions.hpp"

namespace cuvette::detail::cli {
namespace {

struct calibrate_request {
  std::string name;
  std::string device;
  output_paths output;
};

int measure_machine(calibrate_request& request) {
  request.output.prepare();
  sweep::worker_pool probes(sweep::for_probes(request.device), results::run_mode::run);
  const std::string name =
      model::machine_name(request.name.empty() ? probes.context.device.name : request.name);
  if (request.output.json.empty())
    request.output.json = fmt::format("{}/{}.json", sweep::machine_folders().front(), name);
  request.output.prepare();

  model::machine profile = sweep::run_probes(probes, log::warning);
  profile.name = name;
  base::write_file(request.output.json, to_json(profile));

  const bool aside = request.output.uses_standard_output();
  print(fmt::format("{}\n\n{}", base::printable(profile.device.name),
                    report::profile_table(profile).to_text(print_in_colour(aside))),
        aside);
  if (!aside) log::info(fmt::format("the profile is in '{}'", request.output.json));
  return 0;
}

}  // namespace

subcommand calibrate_command() {
  const auto request = std::make_shared<calibrate_request>();
  return {
      "calibrate",
      "Measure this GPU's profile, for predictions and limiters",
      {{{"--name", "NAME", "What --machine calls it (default: after the GPU)", into(request->name)},
        {"--device", "INDEX", "The GPU to measure", into(request->device)},
        {"-o,--output,--json", "FILE", "Write it here, instead of ~/.local/share/cuvette/machines",
         into(request->output.json)}}},
      "cuvette calibrate\ncuvette calibrate -o cluster.json",
      [request] { return measure_machine(*request); }};
}

}  // namespace cuvette::detail::cli
