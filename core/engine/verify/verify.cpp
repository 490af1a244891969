#include "engine/verify/verify.hpp"

#include <cuvette/error.hpp>

namespace cuvette::detail::engine {
namespace {

using snapshot = problem_data::snapshot;

constexpr double quick_reference_seconds = 1;

std::string launch_and_inspect(const launcher& run, std::size_t index) {
  std::optional<results::error_record>& worst = run.cases[index].record.error;
  for (const std::uint64_t pattern : run.data.poisons()) {
    run.data.poison_outputs(pattern);
    run.prepare(index);
    synchronize();  // or work on a side stream could overtake the poison
    run.launch(index);
    synchronize();
    if (std::string flaw = run.data.inspect_inputs_and_guards(); !flaw.empty()) return flaw;
    if (run.live.variant(run.cases[index].variant).timing_only) break;
    const auto [flaw, error] = run.data.inspect_results(
        pattern, [&] { run.cases.begin(cases::job_step::reference, {index}); });
    if (error && worst) worst->include(*error);
    if (!worst) worst = error;
    if (!flaw.empty()) return flaw;
  }
  return "";
}

std::string dump(const launcher& run, std::size_t index, bool with_results) {
  if (run.dump_folder.empty()) return "";
  return run.data.dump(run.dump_folder, run.cases[index].record.id, with_results);
}

void verify_case(const launcher& run, std::size_t index, std::string note) {
  const auto verify = [&] {
    try {
      const std::string flaw = launch_and_inspect(run, index);
      if (flaw.empty()) return;
      run.cases.fail(index, {status::wrong,
                             flaw + note + dump(run, index, true),
                             {},
                             simt::finding_log::instance().take()});
    } catch (const device_error&) {
      dump(run, index, false);
      throw;
    } catch (const kernel_fault&) {
      note += dump(run, index, true);
      throw;
    }
  };
  run.attempt(index, cases::job_step::launch, verify, note);
}

/// Like `verify_case`, but a failure leaves no mark.
bool passes_trial(const launcher& run, std::size_t index) {
  const std::optional<results::error_record> before = run.cases[index].record.error;
  run.cases.begin(cases::job_step::launch, {index});
  try {
    if (launch_and_inspect(run, index).empty()) return true;
  } catch (const device_error&) {
    throw;
  } catch (...) {
    simt::finding_log::instance().take();
    synchronize();
    run.data.inspect_inputs_and_guards();
  }
  run.cases[index].record.error = before;
  return false;
}

std::optional<failure> compute_reference(const launcher& run) {
  run.cases.begin(cases::job_step::reference, run.cases.open());
  return run.data.compute_reference();
}

/// Whatever a case left in global variables for the current input, it now leaves for the old one.
void cover_traces(const launcher& run, std::size_t index, const snapshot& old,
                  const snapshot& current) {
  run.data.show(old);
  run.attempt(index, cases::job_step::launch, [&] {
    run.prepare(index);
    run.launch(index);
    synchronize();
  });
  run.data.show(current);
}

void repeat_setup(const launcher& run) {
  const hooks_entry& hooks = run.live.hooks();
  run.cases.begin(cases::job_step::setup, run.cases.open());
  hooks.teardown(run.live.self(), run.data.device_args());
  run.data.poison_scratch();
  run.data.restore();
  synchronize();
  hooks.setup(run.live.self(), run.data.device_args());
  synchronize();
  run.data.keep_scratch();
}

/// Returns false, with the old input in place, if the reference is of no use on the new one.
bool renew_input(const launcher& run, bool whole_range) {
  const draw old = run.data.current_draw();
  run.cases.begin(cases::job_step::reference, run.cases.open());
  run.data.load(run.data.next_draw(whole_range));
  if (!compute_reference(run)) return true;
  run.data.load(old);
  compute_reference(run);
  return false;
}

void verify_renewed(const launcher& run, const index_list& chosen, const snapshot& old,
                    const std::string& note) {
  // `setup` may have derived something from the old input. It is promised to run once, so it runs
  // again only to acquit a case that fails.
  const bool may_be_stale = run.live.hooks().setup_sees_data;
  const snapshot current = run.data.take_snapshot(!old.copies.empty());
  index_list suspects;
  std::optional<std::size_t> last;
  for (const std::size_t index : chosen) {
    if (!run.cases[index].open) continue;
    if (last && run.cases[*last].variant != run.cases[index].variant && run.cases[*last].open)
      cover_traces(run, *last, old, current);
    last = index;
    if (!may_be_stale) {
      verify_case(run, index, note);
    } else if (!passes_trial(run, index)) {
      suspects.push_back(index);
    }
  }
  if (suspects.empty()) return;
  if (run.cases[last.value()].open) cover_traces(run, *last, old, current);
  repeat_setup(run);
  if (compute_reference(run)) return;
  for (const std::size_t index : suspects) {
    if (run.cases[index].open) verify_case(run, index, note);
  }
}

}  // namespace

void verify(const launcher& run) {
  run.data.keep_scratch();
  const std::optional<failure> flaw = compute_reference(run);
  for (const std::size_t index : run.cases.open()) {
    if (!flaw) {
      // But not after timing, where that could mend what a launch wore out.
      run.data.reset_scratch();
      verify_case(run, index, "");
    } else {
      run.cases.fail(
          index, {flaw->state, flaw->message + dump(run, index, false), flaw->found, flaw->others});
    }
  }
}

void verify_on_new_input(const launcher& run) {
  if (run.cases.open().empty() || !run.data.has_random_input() || !run.data.verifiable()) return;
  const snapshot old = run.data.take_snapshot(run.cases.open().size() > 1);
  if (!renew_input(run, true) && !renew_input(run, false)) return;
  verify_renewed(run, run.cases.open(), old,
                 run.data.current_draw().whole_range
                     ? "; it was right at first, but not on new input with integers from their "
                       "whole range, which cuvette::uniform can narrow"
                     : "; it was right at first, but not on new input");
}

void verify_again(const launcher& run, const index_list& timed) {
  if (run.cases.open().empty()) return;
  const bool renews = run.data.has_random_input() && run.data.verifiable() &&
                      run.data.reference_seconds() < quick_reference_seconds;
  const snapshot old = run.data.take_snapshot(renews && timed.size() > 1);
  if (renews && renew_input(run, false)) {
    verify_renewed(run, timed, old, "; it was right at first, but not after timing, on new input");
  } else {
    for (const std::size_t index : timed) {
      if (run.cases[index].open)
        verify_case(run, index, "; it was right at first, but not after timing");
    }
  }
  for (const std::size_t index : timed) {
    const std::optional<std::size_t> baseline = run.cases.baseline_of(index, timed);
    if (baseline && !run.cases[*baseline].open) run.cases[index].record.over_baseline.reset();
  }
}

}  // namespace cuvette::detail::engine
