#include "sweep/calibration.hpp"

#include <cuvette/error.hpp>

#include <set>

#include "base/text.hpp"
#include "model/calibration.hpp"

namespace cuvette::detail {

pool_options for_probes(std::string device) {
  return {.experiments = {.suite = "probes"},
          .where = backend::target::gpu,
          .devices = std::move(device)};
}

machine run_probes(worker_pool& probes, const std::function<void(const std::string&)>& warn) {
  if (probes.slots.size() > 1) throw usage_error("--device takes one GPU");
  std::set<std::string> said;
  const auto run_probe = [&](const std::string& variant, const std::vector<std::string>& axes) {
    const plan one(probes.catalog, {{variant}, axes}, run_mode::run, default_size::full);
    case_record record = run_plan(probes, one, {.keep_workers = true}).whole().cases.back();
    for (const warning& each : record.warnings) {
      // Several probes are meant to stay in cache.
      if (each.kind != warning_kind::above_peak && said.insert(each.text).second) {
        warn(fmt::format("{}: {}", record.id.title(), each.text));
      }
    }
    return record;
  };
  machine profile = calibrate(probes.context, run_probe);
  probes.close();
  return profile;
}

}  // namespace cuvette::detail
