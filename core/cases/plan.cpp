#include "cases/plan.hpp"

#include <cuvette/error.hpp>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "cases/problem_space.hpp"

namespace cuvette::detail::cases {
namespace {

struct chosen_experiment {
  const experiment_info* info;
  std::set<std::size_t> variants;
};

std::vector<chosen_experiment> choose(const std::vector<experiment_info>& catalog,
                                      const std::vector<std::string>& patterns) {
  std::vector<chosen_experiment> chosen;
  for (const std::string& pattern : patterns) {
    const std::size_t slash = pattern.find('/');
    const std::string variant = slash == std::string::npos ? "*" : pattern.substr(slash + 1);
    std::vector<std::string> others;
    bool found = false;
    for (const experiment_info* experiment : find_experiments(catalog, pattern.substr(0, slash))) {
      for (std::size_t i = 0; i < experiment->variants.size(); ++i) {
        others.push_back(experiment->variants[i].name);
        if (!base::matches(variant, others.back())) continue;
        found = true;
        auto entry = std::ranges::find(chosen, experiment, &chosen_experiment::info);
        if (entry == chosen.end()) entry = chosen.insert(entry, {experiment, {}});
        entry->variants.insert(i);
      }
    }
    if (!found) {
      throw usage_error(fmt::format("'{}' has no variant named '{}'{}", pattern.substr(0, slash),
                                    variant, base::suggestion(variant, others)));
    }
  }
  return chosen;
}

/// Drops the members of families whose constants the options leave out.
void filter_by_constants(chosen_experiment& experiment, option_set& options) {
  std::set<std::string> names;
  const std::vector<variant_info>& variants = experiment.info->variants;
  for (const std::size_t i : experiment.variants) {
    for (const auto& constant : variants[i].constants) names.insert(constant.first);
  }
  for (const std::string& name : names) {
    std::set<results::axis_value> compiled;
    for (const variant_info& variant : variants) {
      if (const results::axis_value* value = results::find_axis(variant.constants, name))
        compiled.insert(*value);
    }
    const auto wanted = options.values_for(
        {.name = name,
         .least = std::numeric_limits<std::int64_t>::min(),
         .most = std::max<std::int64_t>(std::get<std::int64_t>(*compiled.rbegin()), 1 << 20)});
    if (!wanted) continue;
    for (const results::axis_value& value : *wanted) {
      if (compiled.contains(value)) continue;
      std::vector<std::string> texts;
      texts.reserve(compiled.size());
      for (const results::axis_value& each : compiled) texts.push_back(results::to_string(each));
      throw usage_error(fmt::format("'{}' is not compiled for {}={}, only for {}",
                                    experiment.info->name, name, results::to_string(value),
                                    base::join(texts, ", ")));
    }
    std::erase_if(experiment.variants, [&](std::size_t i) {
      const results::axis_value* value = results::find_axis(variants[i].constants, name);
      return value != nullptr && std::ranges::find(*wanted, *value) == wanted->end();
    });
  }
  if (experiment.variants.empty()) {
    throw usage_error(fmt::format("no variant of '{}' has those constants", experiment.info->name));
  }
}

/// Adds the variant of that name to those that run. Returns false if there is none.
bool add_baseline(chosen_experiment& experiment, const std::string& name) {
  const std::vector<variant_info>& variants = experiment.info->variants;
  const auto found = std::ranges::find(variants, name, &variant_info::name);
  if (found == variants.end()) return false;
  if (!found->constants.empty()) {
    throw usage_error(fmt::format("--baseline needs a single variant, but '{}/{}' is a family",
                                  experiment.info->name, name));
  }
  experiment.variants.insert(found - variants.begin());
  return true;
}

void keep_competitors(chosen_experiment& experiment) {
  std::erase_if(experiment.variants,
                [&](std::size_t i) { return experiment.info->variants[i].timing_only; });
  if (experiment.variants.empty()) {
    throw usage_error(fmt::format("the chosen variants of '{}' are timing_only, so none can win",
                                  experiment.info->name));
  }
}

/// What sets the cases of one problem apart.
struct configuration {
  std::size_t variant;
  std::int64_t blocksize;
};

std::vector<configuration> list_configurations(const chosen_experiment& experiment,
                                               option_set& options, results::run_mode mode) {
  const std::vector<variant_info>& variants = experiment.info->variants;
  std::vector<results::axis_value> blocksizes{std::int64_t{0}};
  if (mode == results::run_mode::tune) {
    blocksizes.clear();
    for (std::int64_t size = 32; size <= 1024; size *= 2) blocksizes.emplace_back(size);
  }
  if (std::ranges::any_of(experiment.variants,
                          [&](auto i) { return variants[i].takes_blocksize; })) {
    // Sizes beyond the device's limit pass here, to be refused by the launch with that limit.
    blocksizes = options.values_for({.name = results::blocksize_axis, .least = 1, .most = 1 << 20})
                     .value_or(blocksizes);
  }
  if (blocksizes.size() * experiment.variants.size() > most_cases) {
    throw usage_error("that is more than a million cases");
  }
  std::vector<configuration> cases;
  for (const results::axis_value& blocksize : blocksizes) {
    for (const std::size_t i : experiment.variants) {
      if (variants[i].takes_blocksize) {
        cases.push_back({i, std::get<std::int64_t>(blocksize)});
      } else if (&blocksize == &blocksizes.back()) {
        cases.push_back({i, 0});
      }
    }
  }
  return cases;
}

/// A case from a file as a plan spells it, with its axes in order and of the right types.
std::optional<results::case_id> find_again(const std::vector<experiment_info>& catalog,
                                           const results::case_id& id) try {
  selection alone{{id.experiment + '/' + id.variant}, {}};
  for (const auto& [name, value] : id.params) alone.axes.push_back(name + '=' + spelt(value));
  const plan found(catalog, alone, results::run_mode::run, default_size::full);
  for (const job& work : found.jobs()) {
    if (const auto same = std::ranges::find(work, id); same != work.end()) return *same;
  }
  return std::nullopt;
} catch (const usage_error&) {
  return std::nullopt;
}

}  // namespace

std::vector<const experiment_info*> find_experiments(const std::vector<experiment_info>& catalog,
                                                     const std::string& pattern) {
  std::vector<const experiment_info*> found;
  std::vector<std::string> names;
  for (const experiment_info& experiment : catalog) {
    names.push_back(experiment.name);
    if (base::matches(pattern, experiment.name)) found.push_back(&experiment);
  }
  if (!found.empty()) return found;
  std::string hint = base::suggestion(pattern, names);
  if (std::error_code unknown; std::filesystem::exists(fmt::format("{}.cu", pattern), unknown)) {
    hint = fmt::format("; for the file, write '{}.cu'", pattern);
  } else if (pattern.ends_with(".cu")) {
    hint = "; for one variant of a file, write 'NAME.cu NAME/VARIANT'";
  }
  throw usage_error(fmt::format("no experiment named '{}'{}", pattern,
                                hint.empty() ? "; 'cuvette list' shows them all" : hint));
}

plan::plan(const std::vector<experiment_info>& catalog, const selection& chosen,
           results::run_mode mode, default_size size) {
  option_set options(chosen.axes);
  std::vector<std::string> variant_names;
  double total = 0;
  for (chosen_experiment& experiment : choose(catalog, chosen.patterns)) {
    const experiment_info& info = *experiment.info;
    experiments_.push_back(info.record());
    filter_by_constants(experiment, options);
    if (add_baseline(experiment, chosen.baseline)) experiments_.back().baseline = chosen.baseline;
    if (mode == results::run_mode::tune) keep_competitors(experiment);
    for (const variant_info& variant : info.variants) variant_names.push_back(variant.name);
    const std::vector<configuration> cases = list_configurations(experiment, options, mode);
    const problem_space problems(info, options, mode, size);
    for (const std::string& name : experiments_.back().sizes)
      chooses_sizes_ = chooses_sizes_ && options.option_for(name) == nullptr;
    total += problems.count() * static_cast<double>(cases.size());
    if (total > static_cast<double>(most_cases)) {
      throw usage_error(fmt::format("that is more than a million cases: at least {:.0f}", total));
    }
    for (std::size_t number = 0; number < static_cast<std::size_t>(problems.count()); ++number) {
      const results::axis_values problem = problems[number];
      job work;
      for (const auto [variant, blocksize] : cases) {
        results::case_id id = info.make_id(problem, variant, blocksize);
        if (options.keeps_step(id.params, problem.size())) work.push_back(std::move(id));
      }
      if (!work.empty()) jobs_.push_back(std::move(work));
    }
  }
  scaled_down_ = size == default_size::small && chooses_sizes_;
  options.require_all_used();
  if (!chosen.baseline.empty() && std::ranges::count(variant_names, chosen.baseline) == 0) {
    throw usage_error(fmt::format("--baseline: no chosen experiment has a variant named '{}'{}",
                                  chosen.baseline,
                                  base::suggestion(chosen.baseline, variant_names)));
  }
}

std::size_t plan::case_count() const {
  std::size_t count = 0;
  for (const job& work : jobs_) count += work.size();
  return count;
}

std::vector<job> plan::jobs_to_share(std::size_t workers) const {
  if (workers <= 1 || jobs_.empty()) return jobs_;
  constexpr std::size_t turns = 4;  // for each worker, since cases differ much in their cost
  const std::size_t cuts = (turns * workers + jobs_.size() - 1) / jobs_.size();
  std::vector<job> pieces;
  for (const job& work : jobs_) {
    const auto count = static_cast<std::ptrdiff_t>(std::min(cuts, work.size()));
    const auto start = [&](std::ptrdiff_t i) {
      return work.begin() + i * std::ssize(work) / count;
    };
    for (std::ptrdiff_t i = 0; i < count; ++i) pieces.emplace_back(start(i), start(i + 1));
  }
  return pieces;
}

std::string plan::digest() const {
  std::vector<std::string> lines;
  for (const job& work : jobs_) {
    for (const results::case_id& id : work) lines.push_back(id.canonical());
  }
  return fmt::format("{:x}", base::hash_text(base::join(lines, "\n")));
}

void plan::keep_shard(std::size_t index, std::size_t count) {
  std::vector<job> kept;
  for (std::size_t i = index - 1; i < jobs_.size(); i += count) kept.push_back(std::move(jobs_[i]));
  jobs_ = std::move(kept);
}

void plan::keep_cases(function_ref<bool(const results::case_id&)> is_wanted) {
  for (job& work : jobs_)
    std::erase_if(work, [&](const results::case_id& id) { return !is_wanted(id); });
  std::erase_if(jobs_, [](const job& work) { return work.empty(); });
}

void plan::repeat(const std::vector<experiment_info>& catalog, const results::run& earlier) {
  const auto series_of = [](const results::case_id& id) {
    return id.experiment + '/' + id.variant;
  };
  std::set<std::string> ours;
  for (const job& work : jobs_) {
    for (const results::case_id& id : work) ours.insert(series_of(id));
  }
  std::vector<results::case_id> wanted;
  std::set<std::string> repeated;
  for (const results::case_record& record : earlier.cases) {
    if (!ours.contains(series_of(record.id))) continue;
    if (std::optional<results::case_id> id = find_again(catalog, record.id)) {
      repeated.insert(series_of(*id));
      wanted.push_back(std::move(*id));
    }
  }
  keep_cases([&](const results::case_id& id) { return !repeated.contains(series_of(id)); });
  for (const job& work : std::exchange(jobs_, {}))
    wanted.insert(wanted.end(), work.begin(), work.end());

  std::unordered_map<results::case_id, std::size_t, results::case_id::hash> problems;
  for (results::case_id& id : wanted) {
    const experiment_info& info =
        *std::ranges::find(catalog, id.experiment, &experiment_info::name);
    const auto [entry, is_new] =
        problems.try_emplace({id.experiment, "", info.problem_of(id)}, jobs_.size());
    if (is_new) jobs_.emplace_back();
    jobs_[entry->second].push_back(std::move(id));
  }
  scaled_down_ = scaled_down_ && repeated.empty();
}

}  // namespace cuvette::detail::cases
