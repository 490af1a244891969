#include "engine/verify/verify.hpp"

namespace cuvette::detail::engine {
namespace {

void verify_case(const launcher& run, std::size_t index, const char* note) {
  run.attempt(index, cases::job_step::launch, [&] {
    for (const std::uint64_t pattern : run.data.poisons()) {
      run.data.poison_outputs(pattern);
      run.prepare(index);
      synchronize();  // or work on a side stream could overtake the poison
      run.launch(index);
      synchronize();
      std::string flaw = run.data.inspect_inputs_and_guards();
      if (flaw.empty()) flaw = run.data.inspect_results(pattern);
      if (!flaw.empty()) {
        run.cases.fail(index, {status::wrong, flaw + note});
        return;
      }
    }
  });
}

}  // namespace

void verify(const launcher& run) {
  run.cases.begin(cases::job_step::reference, run.cases.open());
  const std::string flaw = run.data.compute_reference();
  run.data.keep_scratch();
  for (const std::size_t index : run.cases.open()) {
    if (flaw.empty()) {
      run.data
          .reset_scratch();  // but not after timing, where that could mend what a launch wore out
      verify_case(run, index, "");
    } else {
      run.cases.fail(index, {status::wrong, flaw});
    }
  }
}

void verify_again(const launcher& run, const index_list& timed) {
  for (const std::size_t index : timed) {
    if (run.cases[index].open) verify_case(run, index, ", after timing; it was right at first");
  }
  for (const std::size_t index : timed) {
    const std::optional<std::size_t> baseline = run.cases.baseline_of(index, timed);
    if (baseline && !run.cases[*baseline].open) run.cases[index].record.over_baseline.reset();
  }
}

}  // namespace cuvette::detail::engine
