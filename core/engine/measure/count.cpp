#include "engine/measure/count.hpp"

#include <cuvette/device.hpp>
#include <cuvette/error.hpp>

#include <cmath>

#include "device/counter_reader.hpp"
#include "metrics/names.hpp"
#include "results/metric.hpp"

namespace cuvette::detail::engine {

cases::counter_support examine_counters(const std::vector<std::string>& names) {
  cases::counter_support support;
  std::string chip = "GH100";  // which the emulation stands for
  try {
    backend::counter_reader& reader = backend::device_timer().counters();
    chip = reader.chip_name();
    // Some denials show only in use. This counts an empty kernel.
    reader.read({results::metric::instructions}, {}, {.cold_cache = false});
  } catch (const error& cause) {
    support.obstacle = cause.what();
  }
  support.flaws = metrics::flaws_in(names, chip);
  return support;
}

void read_counters(const launcher& run, const cases::job_options& options) {
  backend::counter_reader& reader = backend::device_timer().counters();
  const std::vector<std::string>& names = options.counted_metrics;
  const backend::timing_conditions conditions{options.cold_cache, run.on};
  run.data.keep_scratch();
  for (const std::size_t index : run.cases.open()) {
    const auto before = [&] {
      run.cases.begin(cases::job_step::launch, {index});  // each pass has a timeout of its own
      run.prepare(index);
    };
    const backend::timed_work work{
        before, [&] { run.launch(index); },
        options.counts_one_kernel ? backend::work_shape::kernel : backend::work_shape::several};
    run.attempt(index, cases::job_step::launch, [&] {
      run.data.reset_scratch();
      // A first launch loads code, may set a library up, and warms the cache.
      work.before();
      synchronize();
      work.launch();
      synchronize();
      const std::vector<double> values = reader.read(names, work, conditions);
      for (std::size_t i = 0; i < names.size(); ++i) {
        if (std::isfinite(values[i])) run.cases[index].record.counters[names[i]] = values[i];
      }
    });
  }
}

}  // namespace cuvette::detail::engine
