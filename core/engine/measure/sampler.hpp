#pragma once

#include <functional>
#include <map>
#include <random>

#include "device/timer.hpp"
#include "results/record.hpp"

namespace cuvette::detail::engine {

struct sampling_rules {
  backend::timing_conditions conditions{};
  double precision = 0;       ///< sampling ends once a time is known within this share
  double budget_seconds = 0;  ///< or once a piece has had this long
  std::uint64_t seed = 0;     ///< of the order in a round
  bool emulated = false;
  double scatter = 0;  ///< the share by which a time may differ in another process, at 95 %
};

/// Times several pieces of work in turns, each round in a new order and with an empty kernel, so
/// that drift touches all alike and the timer's floor is known.
class sampler {
 public:
  using index_list = std::vector<std::size_t>;

  /// `announce` hears which pieces are about to run.
  sampler(std::vector<backend::timed_work> work, backend::timer& timer, const sampling_rules& rules,
          std::function<void(const index_list&)> announce);

  /// Adds `rounds` samples to each of `active`, all queued at once.
  void sample(const index_list& active, std::size_t rounds);

  /// Runs one round without keeping it, which also shows how long a round takes.
  void warm_up(const index_list& active);

  /// Takes exactly `count` samples of each.
  void sample_exactly(const index_list& active, std::size_t count);

  /// Samples each until its time is known well or its budget is spent. A piece stays in for as long
  /// as one that has it as its entry in `baselines`.
  void sample_until_known(index_list active,
                          const std::vector<std::optional<std::size_t>>& baselines);

  /// Samples all briefly and ever more, dropping clear losers. Returns the few that are left.
  index_list race(index_list active);

  void forget(std::size_t index);

  /// Net of the floor. The interval allows for what another process would measure.
  results::interval time(std::size_t index) const;

  /// The same with only what more samples would narrow, and `further_ns`.
  results::interval sampled_time(std::size_t index, double further_ns = 0) const;

  results::measurement method(std::size_t index) const;
  std::optional<results::speedup> speedup_over(std::size_t baseline, std::size_t index) const;

 private:
  struct series {
    std::vector<double> gross;
    std::vector<double> clocks_ghz;  // after each batch
    double scatter_ns = 0;
    double seconds = 0;
    double seconds_per_sample = 0;
    std::string stopped_by;
    std::string timer;
  };

  const std::vector<double>& floor_samples(std::size_t index) const;
  std::size_t rounds_that_fit(const index_list& active, double seconds) const;
  const char* reason_to_stop(std::size_t index) const;

  std::vector<backend::timed_work> work_;
  backend::timer& timer_;
  sampling_rules rules_;
  std::function<void(const index_list&)> announce_;
  std::vector<series> series_;
  std::map<std::pair<std::string, backend::work_shape>, std::vector<double>> floors_;  // by timer
  std::mt19937_64 shuffler_;
};

}  // namespace cuvette::detail::engine
