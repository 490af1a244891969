#include "engine/verify/scales.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "experiment/scalars.hpp"

namespace cuvette::detail::engine {
namespace {

constexpr std::size_t binade_count = 2048;
constexpr double many = 16;  // gaps between fewer values arise by chance

/// The magnitudes from one power of two to the next.
struct binade {
  double count = 0;
  double least = INFINITY;
  double most = 0;
  int exponent = 0;
  double up_to_here = 0;  ///< the count, with those of all smaller binades

  void add(double number, double low, double high) {
    count += number;
    least = std::min(least, low);
    most = std::max(most, high);
  }
};

using histogram = std::vector<binade>;

/// The binades that hold anything, in rising order.
histogram count_binades(std::size_t count, function_ref<double(std::size_t)> value_at) {
  histogram all(binade_count);
  std::mutex lock;
  base::parallel_for(count, [&](std::size_t begin, std::size_t end) {
    histogram part(binade_count);
    for (std::size_t i = begin; i < end; ++i) {
      const double size = std::fabs(value_at(i));
      if (size > 0 && std::isfinite(size)) part[scale_table::binade_of(size)].add(1, size, size);
    }
    const std::scoped_lock locked(lock);
    for (std::size_t i = 0; i < binade_count; ++i)
      all[i].add(part[i].count, part[i].least, part[i].most);
  });
  double total = 0;
  for (std::size_t i = 0; i < binade_count; ++i) {
    all[i].exponent = static_cast<int>(i);
    all[i].up_to_here = total += all[i].count;
  }
  std::erase_if(all, [](const binade& each) { return each.count == 0; });
  return all;
}

const binade& binade_at(const histogram& all, double rank) {
  return *std::ranges::lower_bound(all, rank, {}, &binade::up_to_here);
}

/// Of the `count` smallest magnitudes, less the `apart` smallest.
double median_of(const histogram& all, double apart, double count) {
  const double rank = std::ceil((apart + count) / 2);
  const binade& home = binade_at(all, rank);
  const double above = (home.up_to_here - rank) / std::max(home.count - 1, 1.0);
  return home.most - above * (home.most - home.least);
}

/// The last binade of which binade `from` and all below it could be the cancelled sums. The `apart`
/// smallest values do not count.
std::size_t reach_of(const histogram& all, std::size_t from, double apart) {
  // Products crowd towards zero more than sums do, and a few values say little about their number.
  const auto explains = [&](double count, int exponent) {
    return all[from].up_to_here - apart <=
           std::ldexp(16 * count + 1024, all[from].exponent - exponent);
  };
  std::size_t last = from;
  for (; last + 1 < all.size(); ++last) {
    const binade& next = all[last + 1];
    const bool follows_gap = next.exponent > all[last].exponent + 1;
    if (follows_gap && !explains(0, next.exponent - 1)) break;
    if (!explains(next.count, next.exponent)) break;
  }
  return last;
}

bool joined(const histogram& all, std::size_t a, std::size_t b) {
  constexpr int wide_gap = 8;
  for (std::size_t i = std::min(a, b); i < std::max(a, b); ++i) {
    if (all[i + 1].exponent - all[i].exponent > wide_gap) return false;
  }
  return true;
}

double count_joined(const histogram& all, std::size_t to) {
  std::size_t first = to;
  while (first > 0 && joined(all, first - 1, first)) --first;
  std::size_t last = to;
  while (last + 1 < all.size() && joined(all, last, last + 1)) ++last;
  return all[last].up_to_here - all[first].up_to_here + all[first].count;
}

}  // namespace

magnitudes sample_magnitudes(const buffer_info& buffer, const void* data) {
  const auto holds_real = [](const member_type& each) { return is_real(each.scalar); };
  if (std::ranges::none_of(buffer.members, holds_real)) return {};
  constexpr std::size_t most = 1024;
  const std::size_t count = buffer.scalars();
  std::vector<double> sample;
  const auto take = [&](std::size_t index) {
    if (!holds_real(buffer.member(index))) return;
    const double value = load_real(buffer.member(index).scalar,
                                   static_cast<const std::byte*>(data) + buffer.offset(index));
    if (std::isfinite(value) && value != 0) sample.push_back(std::fabs(value));
  };
  // At random places, since a fixed stride could fall in step with the data.
  for (std::size_t i = 0; i < most && count > most; ++i) take(base::random_bits(0, i) % count);
  if (sample.empty()) {
    for (std::size_t i = 0; i < count && sample.size() < most; ++i) take(i);
  }
  if (sample.empty()) return {};
  std::ranges::sort(sample);
  const double median = sample[(sample.size() - 1) / 2];
  return {median, std::min(median, 128 * sample[sample.size() / 100])};
}

scale_table::scale_table(std::size_t count, function_ref<double(std::size_t)> value_at)
    : entries_(binade_count) {
  const histogram all = count_binades(count, value_at);
  if (all.empty()) return;
  const double total = all.back().up_to_here;
  median_ = median_of(all, 0, total);
  largest_ = all.back().most;
  const auto bulk = static_cast<std::size_t>(&binade_at(all, total / 2) - all.data());
  double apart = 0;  // values below a gap that no cancelled sums bridge
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t reach = reach_of(all, i, apart);
    entries_[all[i].exponent] = {median_of(all, apart, all[reach].up_to_here),
                                 count_joined(all, i) >= many && !joined(all, i, bulk)};
    if (reach == i && i + 1 < all.size() && !joined(all, i, i + 1)) apart = all[i].up_to_here;
  }
  const entry& smallest = entries_[binade_at(all, total / 100).exponent];
  finest_ = smallest.scale;
  // Among values of one size, such as a mask's, a zero is no sum that happened to cancel.
  of_zero_ = largest_ > 4 * all.front().least ? smallest : entry{0, total >= many};
}

}  // namespace cuvette::detail::engine
