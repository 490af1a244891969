#include "sweep/calibration.hpp"

#include <cuvette/error.hpp>

#include <set>

#include "base/text.hpp"
#include "model/calibration.hpp"

namespace cuvette::detail::sweep {

pool_options for_probes(std::string device) {
  return {.experiments = {.suite = "probes"},
          .where = backend::target::gpu,
          .devices = std::move(device)};
}

model::machine run_probes(worker_pool& probes,
                          const std::function<void(const std::string&)>& warn) {
  if (probes.slots.size() > 1) throw usage_error("--device takes one GPU");
  std::set<std::string> said;
  const auto run_probe = [&](const std::string& variant, const std::vector<std::string>& axes) {
    const cases::plan one(probes.catalog, {{variant}, axes}, results::run_mode::run,
                          cases::default_size::full);
    results::case_record record =
        run_plan(probes, one, {.keep_workers = true}).whole().cases.back();
    for (const results::warning& each : record.warnings) {
      // Several probes are meant to stay in cache.
      if (each.kind != results::warning_kind::above_peak && said.insert(each.text).second) {
        warn(fmt::format("{}: {}", record.id.title(), each.text));
      }
    }
    return record;
  };
  model::machine profile = model::calibrate(probes.context, run_probe);
  probes.close();
  return profile;
}

}  // namespace cuvette::detail::sweep
