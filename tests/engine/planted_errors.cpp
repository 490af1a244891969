#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "engine/verify/expectation.hpp"
#include "support/errors.hpp"

using namespace cuvette::detail;
using namespace cuvette::detail::engine;

namespace {

constexpr std::size_t elements = 3000;

class numbers {
 public:
  explicit numbers(std::uint64_t seed) : engine_(seed) {}

  double unit() { return std::uniform_real_distribution<>(0, 1)(engine_); }
  double normal() { return std::normal_distribution<>()(engine_); }
  std::size_t below(std::size_t count) { return engine_() % count; }

 private:
  std::mt19937_64 engine_;
};

/// Each scalar is a fixed part plus a sum of terms of the size `scale`.
struct recipe {
  double fixed = 0;
  double scale = 1;
  bool positive = false;
};

struct distribution {
  const char* name;
  bool fits_half;
  std::function<recipe(std::size_t index, numbers& random)> at;
};

std::vector<distribution> distributions() {
  const auto masked = [](double mask, std::size_t period) {
    return [=](std::size_t i, numbers&) { return i % period == 0 ? recipe{} : recipe{mask, 0}; };
  };
  return {
      {"signed", true, [](std::size_t, numbers&) { return recipe{}; }},
      {"positive", true, [](std::size_t, numbers&) { return recipe{.positive = true}; }},
      {"tiny", false, [](std::size_t, numbers&) { return recipe{.scale = 1e-25}; }},
      {"huge", false, [](std::size_t, numbers&) { return recipe{.scale = 1e25}; }},
      {"sparse", true, masked(0, 37)},
      {"mask of -1e9", false, masked(-1e9, 3)},
      {"nearly all mask", false, masked(-1e9, 101)},
      {"mask of -6e4", true, masked(-6e4, 5)},
      {"mask of -inf", true, masked(-INFINITY, 3)},
      {"added mask", false, [](std::size_t i, numbers&) { return recipe{i % 7 == 0 ? 0 : -1e6}; }},
      {"two scales", false,
       [](std::size_t i, numbers&) { return recipe{.scale = i % 5 == 0 ? 1e-9 : 1e3}; }},
      {"twenty decades", false, [](std::size_t, numbers& random) {
         return recipe{.scale = std::pow(10, 20 * random.unit() - 10), .positive = true};
       }}};
}

/// One buffer, computed forwards as the reference, and backwards as a right kernel.
class trial {
 public:
  trial(scalar_type type, std::size_t lanes, const distribution& kind, std::uint64_t seed)
      : buffer_({.name = "out",
                 .role = buffer_role::output,
                 .scalar = type,
                 .element_size = type.size * lanes,
                 .count = elements}),
        expected_(buffer_.bytes()),
        got_(buffer_.bytes()),
        random_(seed) {
    for (std::size_t i = 0; i < buffer_.scalars(); ++i) {
      recipe parts = kind.at(i / lanes, random_);
      // Lanes differ by less than the gap that would part two scales within one of them.
      if (i % lanes == 1) parts.scale /= 200;
      std::vector<double> terms(16);
      for (double& term : terms)
        term = parts.scale * (parts.positive ? random_.unit() : random_.normal()) / 4;
      set(expected_, i, parts.fixed + add(terms));
      std::ranges::reverse(terms);
      set(got_, i, parts.fixed + add(terms));
      // An error of the size of a value that has cancelled is no more than rounding.
      if (parts.fixed == 0 && std::fabs(at(expected_, i)) > parts.scale / 4) targets_.push_back(i);
    }
  }

  std::string verdict_on_right_sums() { return verdict(got_); }

  /// `error` turns the right value, and another of its lane, into a wrong one.
  void require_found(const std::function<double(double, double)>& error) {
    for (int planted = 0; planted < 5;) {
      const std::size_t index = targets_[random_.below(targets_.size())];
      const std::size_t other = targets_[random_.below(targets_.size())];
      const double right = at(expected_, index);
      const double wrong = error(right, at(expected_, other));
      if (std::fabs(wrong - right) < std::fabs(right) / 2) continue;
      std::vector<std::byte> faulty = got_;
      set(faulty, index, wrong);
      check_mentions(verdict(faulty), buffer_.place(index));
      ++planted;
    }
  }

  void require_zeroed_lane_found() {
    const std::size_t lanes = buffer_.members.size();
    std::vector<std::byte> faulty = got_;
    for (const std::size_t index : targets_) {
      if (index % lanes == 1 % lanes) set(faulty, index, 0);
    }
    check_mentions(verdict(faulty), "is wrong");
  }

 private:
  double add(const std::vector<double>& terms) const {
    if (buffer_.scalar.size == 8) return std::accumulate(terms.begin(), terms.end(), 0.0);
    float sum = 0;
    for (const double term : terms) sum += static_cast<float>(term);
    return sum;
  }

  double at(const std::vector<std::byte>& data, std::size_t index) const {
    return load_real(buffer_.scalar, &data[buffer_.offset(index)]);
  }

  void set(std::vector<std::byte>& data, std::size_t index, double value) const {
    store_real(buffer_.scalar, &data[buffer_.offset(index)], value);
  }

  std::string verdict(const std::vector<std::byte>& got) {
    if (!wanted_) {
      const tolerance_inputs inputs{16.0 * elements, sample_magnitudes(buffer_, expected_.data())};
      wanted_.emplace(buffer_, expected_.data(), nullptr, inputs);
    }
    return wanted_->judge(got.data(), poison).flaw;
  }

  buffer_info buffer_;
  std::vector<std::byte> expected_;
  std::vector<std::byte> got_;
  numbers random_;
  std::vector<std::size_t> targets_;
  std::optional<expectation> wanted_;
};

}  // namespace

TEST_CASE("planted errors are all found, and reordered sums raise no alarm") {
  std::uint64_t seed = 0;
  for (const scalar_type type : {scalar_of<float>(),
                                 scalar_of<double>(),
                                 scalar_type{number_kind::real, 2},
                                 {number_kind::bfloat, 2}}) {
    for (const distribution& kind : distributions()) {
      if (type.kind == number_kind::real && type.size == 2 && !kind.fits_half) continue;
      for (const std::size_t lanes : {1, 2, 4}) {
        INFO(std::string(kind.name), ", ", type.size, " bytes, seed ", seed + 1);
        trial each(type, lanes, kind, ++seed);
        CHECK_EQ(each.verdict_on_right_sums(), "");
        each.require_found([](double, double) { return NAN; });  // dropped, and so still poison
        each.require_found([](double, double) { return 0; });
        each.require_found([](double right, double) { return -right; });
        each.require_found([](double, double stale) { return stale; });
        each.require_zeroed_lane_found();
      }
    }
  }
}

TEST_CASE("an error of one in any integer is found") {
  numbers random(1);
  for (const std::size_t size : {1, 2, 4, 8}) {
    const buffer_info buffer({.name = "out",
                              .role = buffer_role::output,
                              .scalar = {number_kind::signed_integer, size},
                              .element_size = size,
                              .count = elements});
    std::vector<std::uint8_t> expected(buffer.bytes());
    for (std::uint8_t& byte : expected) byte = static_cast<std::uint8_t>(random.below(256));
    expectation wanted(buffer, expected.data(), nullptr, {});
    std::vector<std::uint8_t> got = expected;
    CHECK_EQ(wanted.judge(got.data(), poison).flaw, "");
    const std::size_t index = random.below(elements);
    got[buffer.offset(index)] ^= 1;
    const judgement found = wanted.judge(got.data(), poison);
    check_mentions(found.flaw, buffer.place(index));
    CHECK(found.error.max_absolute == 1);
  }
}

TEST_CASE("an update is held to its change, element by element") {
  numbers random(2);
  std::vector<float> initial(elements);
  std::vector<float> expected(elements);
  for (std::size_t i = 0; i < elements; ++i) {
    initial[i] = static_cast<float>(1 + random.unit());
    expected[i] = initial[i] + 1e-5F;
  }
  const buffer_info buffer({.name = "w",
                            .role = buffer_role::inout,
                            .scalar = scalar_of<float>(),
                            .element_size = 4,
                            .count = elements});
  expectation wanted(buffer, expected.data(), initial.data(), {});
  std::vector<float> got = expected;
  for (float& value : got) value = std::nextafter(value, INFINITY);
  CHECK_EQ(wanted.judge(got.data(), poison).flaw, "");
  got.back() = initial.back();
  check_mentions(wanted.judge(got.data(), poison).flaw, "w[2999] is wrong (1 of 3000");
}

TEST_CASE("an update in many small steps, or one that ends where it began, raises no alarm") {
  numbers random(3);
  const buffer_info buffer({.name = "x",
                            .role = buffer_role::inout,
                            .scalar = scalar_of<float>(),
                            .element_size = 4,
                            .count = elements});
  std::vector<float> initial(elements);
  std::vector<float> at_once(elements);
  std::vector<float> in_steps(elements);
  std::vector<float> there_and_back(elements);
  for (std::size_t i = 0; i < elements; ++i) {
    in_steps[i] = initial[i] = static_cast<float>(random.normal());
    const auto step = static_cast<float>(1e-5 * random.normal());
    at_once[i] = initial[i] + 32 * step;
    for (int k = 0; k < 32; ++k) in_steps[i] += step;
    there_and_back[i] = (initial[i] + 1) * 3 / 3 - 1;
  }
  const auto verdict = [&](const std::vector<float>& got, const std::vector<float>& expected) {
    return expectation(buffer, expected.data(), initial.data(), {}).judge(got.data(), poison).flaw;
  };
  CHECK_EQ(verdict(in_steps, at_once), "");
  CHECK_EQ(verdict(initial, there_and_back), "");
  CHECK_EQ(verdict(there_and_back, initial), "");
}
