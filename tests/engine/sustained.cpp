#include "engine/measure/sustained.hpp"

#include <doctest/doctest.h>

using namespace cuvette::detail;

namespace {

/// Has a clock for each window of load, and keeps the last.
class made_up_card final : public backend::timer {
 public:
  explicit made_up_card(std::vector<double> clocks) : clocks_(std::move(clocks)) {}

  engine::settled_load settle() {
    return engine::settle({[] {}, [] {}}, *this, [this] { ++windows; }, 0.002);
  }

  backend::timed_batch time(const std::vector<backend::timed_work>& /*batch*/,
                            const backend::timing_conditions& /*conditions*/) override {
    return {};
  }

  std::optional<double> clock_ghz() const override {
    return clocks_[std::min(windows, clocks_.size()) - 1];
  }

  std::optional<double> watts_during(function_ref<void()> load) const override {
    load();
    return 100.0 * static_cast<double>(windows);
  }

  std::size_t windows = 0;

 private:
  std::vector<double> clocks_;
};

}  // namespace

TEST_CASE("a load lasts until the clock stands still, and its power is that of the end") {
  made_up_card card({1.98, 1.6, 1.4, 1.41});
  const engine::settled_load load = card.settle();
  CHECK(load.settled);
  CHECK(card.windows == 4);
  CHECK(load.watts == 400);
}

TEST_CASE("a clock that never settles is given up on") {
  made_up_card card({2, 1, 2, 1, 2, 1, 2, 1, 2, 1});
  CHECK_FALSE(card.settle().settled);
}
