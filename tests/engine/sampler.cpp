#include "engine/measure/sampler.hpp"

#include <doctest/doctest.h>

#include "base/hash.hpp"

using namespace cuvette::detail;
using engine::sampler;

namespace {

constexpr double floor_ns = 2000;

/// Gives each piece of work the time that a test has made up for it.
class made_up_timer final : public backend::timer {
 public:
  explicit made_up_timer(std::vector<double> nanoseconds) : nanoseconds_(std::move(nanoseconds)) {}

  sampler sampling(double budget_seconds = 0.02) {
    std::vector<backend::timed_work> work;
    work.reserve(nanoseconds_.size());
    for (const double time : nanoseconds_) work.push_back({{}, [this, time] { latest_ = time; }});
    return {work,
            *this,
            {.precision = 0.001, .budget_seconds = budget_seconds, .scatter = between_processes},
            [](const auto&) {}};
  }

  backend::timed_batch time(const std::vector<backend::timed_work>& batch,
                            const backend::timing_conditions& /*conditions*/) override {
    backend::timed_batch result;
    for (const backend::timed_work& work : batch) {
      latest_ = 0;
      if (work.launch) work.launch();
      const double scatter = static_cast<double>(base::random_bits(3, ++calls_) % 2001) / 1000 - 1;
      const double slowdown = 1 + noise * scatter + drift * static_cast<double>(calls_);
      result.timings.push_back({floor + latest_ * slowdown, method});
      result.seconds += result.timings.back().nanoseconds * 1e-9;
    }
    return result;
  }

  double noise = 0;  // a share, up or down
  double drift = 0;  // a share more with each launch
  double between_processes = 0;
  double floor = floor_ns;
  const char* method = "first";

 private:
  std::vector<double> nanoseconds_;
  double latest_ = 0;
  std::uint64_t calls_ = 0;
};

}  // namespace

TEST_CASE("a steady time is known after the least samples, net of the floor") {
  made_up_timer timer({10'000});
  sampler samples = timer.sampling();
  samples.sample_until_known({0}, {std::nullopt});
  CHECK(samples.time(0).median == 10'000);
  const results::measurement method = samples.method(0);
  CHECK(method.samples == 20);
  CHECK(method.floor_ns == floor_ns);
  CHECK(method.stopped_by == "precision");
}

TEST_CASE("an interval allows for another process, which more samples do not narrow") {
  made_up_timer timer({100'000});
  timer.between_processes = 0.005;
  sampler samples = timer.sampling();
  samples.sample_until_known({0}, {std::nullopt});
  CHECK(samples.time(0).high == doctest::Approx(100'500));
  CHECK(samples.method(0).stopped_by == "precision");
}

TEST_CASE("a noisy time is sampled until its budget is spent") {
  made_up_timer timer({100'000});
  timer.noise = 0.3;
  sampler samples = timer.sampling();
  samples.sample_until_known({0}, {std::nullopt});
  CHECK(samples.method(0).stopped_by == "budget");
  CHECK(samples.method(0).seconds == doctest::Approx(0.02).epsilon(0.1).scale(0));
}

TEST_CASE("a kernel of a second gets eight samples") {
  made_up_timer timer({1e9});
  sampler samples = timer.sampling();
  samples.sample_until_known({0}, {std::nullopt});
  CHECK(samples.method(0).samples == 8);
}

TEST_CASE("what is as short as the floor gets no speed-up") {
  made_up_timer timer({10'000, 40});
  sampler samples = timer.sampling();
  samples.sample_exactly({0, 1}, 20);
  CHECK(samples.method(1).below_floor);
  CHECK_FALSE(samples.speedup_over(0, 1).has_value());
}

TEST_CASE("taking turns cancels a drift that is larger than the difference") {
  made_up_timer timer({100'000, 100'000, 102'000});
  timer.drift = 0.0005;
  sampler samples = timer.sampling();
  samples.sample_exactly({0, 1, 2}, 100);
  CHECK(samples.speedup_over(0, 1).value().outcome == results::verdict::cannot_tell);
  CHECK(samples.speedup_over(0, 2).value().outcome == results::verdict::slower);
}

TEST_CASE("when another timer takes over, its samples and its floor start afresh") {
  made_up_timer timer({10'000});
  sampler samples = timer.sampling();
  samples.sample({0}, 30);
  timer.method = "second";
  timer.floor = 5000;
  samples.sample({0}, 10);
  CHECK(samples.method(0).samples == 10);
  CHECK(samples.method(0).timer == "second");
  CHECK(samples.time(0).median == 10'000);
}

TEST_CASE("a race keeps the three fastest, and drops a clear loser after one sample") {
  made_up_timer timer({50'000, 10'100, 10'000, 10'400, 10'200, 90'000});
  sampler samples = timer.sampling();
  CHECK(samples.race({0, 1, 2, 3, 4, 5}) == sampler::index_list{2, 1, 4});
  CHECK(samples.method(5).was_dropped());
  CHECK(samples.method(5).samples == 1);
}
