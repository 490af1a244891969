#include "simt/tracer/reuse.hpp"

#include <algorithm>
#include <unordered_map>

namespace cuvette::detail::simt {
namespace {

/// How many lines were last touched after some moment, as a Fenwick tree.
class recency {
 public:
  explicit recency(std::size_t moments) : sums_(moments + 1) {}

  void add(std::size_t moment, int lines) {
    all_ += lines;
    for (std::size_t i = moment + 1; i < sums_.size(); i += i & -i) sums_[i] += lines;
  }

  int since(std::size_t moment) const {
    int before = 0;
    for (std::size_t i = moment; i > 0; i -= i & -i) before += sums_[i];
    return all_ - before;
  }

 private:
  std::vector<int> sums_;
  int all_ = 0;
};

struct line_state {
  std::uint32_t moment = 0;  // of its latest touch
  std::array<std::uint32_t, 4> sector_moments{};
  std::uint32_t fetched = 0;                       // the time of its latest new sector
  std::array<std::uint8_t, 2> sectors{}, bytes{};  // touched at all, and written
};

int bursts_in(unsigned sectors) { return int{(sectors & 3) != 0} + int{(sectors & 12) != 0}; }

}  // namespace

void line_history::add(int warp, std::size_t access, std::span<const line_touch> lines) {
  steps_.push_back({clocks_.at(warp)++, static_cast<std::uint32_t>(access),
                    static_cast<std::uint32_t>(touches_.size()),
                    static_cast<std::uint32_t>(lines.size())});
  touches_.insert(touches_.end(), lines.begin(), lines.end());
}

void line_history::bring_in_step() { clocks_.fill(std::ranges::max(clocks_)); }

void line_history::settle(std::vector<results::access_trace>& accesses) {
  std::ranges::stable_sort(steps_, {}, &step::time);
  constexpr std::size_t grain = 8;  // touches in a moment
  recency recent(touches_.size() / grain + 1);
  std::unordered_map<std::uintptr_t, line_state> known;
  std::size_t touched = 0;
  for (const step& each : steps_) {
    results::access_trace& access = accesses[each.access];
    results::traffic& total = access.total;
    const std::size_t side = access.kind == results::access_kind::read ? 0 : 1;
    bool fetches = false;
    for (const line_touch& touch : std::span(touches_).subspan(each.first, each.count)) {
      const auto moment = static_cast<std::uint32_t>(touched++ / grain);
      line_state& line = known[touch.line];
      const unsigned before = line.sectors[side];
      if (const unsigned again = touch.sectors & before) {
        // A line that has come back for one sector does not bring the others along.
        std::uint32_t oldest = moment;
        for_each_lane(again, [&](int i) { oldest = std::min(oldest, line.sector_moments[i]); });
        const auto distance = static_cast<std::uint64_t>(std::max(recent.since(oldest), 1));
        const std::size_t entry = std::bit_width(distance * distance - 1);
        total.repeats.resize(std::max(total.repeats.size(), entry + 1));
        total.repeats[entry] += std::popcount(again);
      }
      for_each_lane(touch.sectors, [&](int i) { line.sector_moments[i] = moment; });
      if (line.sectors[0] == 0 || line.moment != moment) {
        if (line.sectors[0] != 0) recent.add(line.moment, -1);
        recent.add(line.moment = moment, 1);
      }
      if (const unsigned fresh = touch.sectors & ~before) {
        line.fetched = each.time;
        total.lines += 1;
        total.sectors += std::popcount(fresh);
        total.bursts += bursts_in(before | fresh) - bursts_in(before);
        const auto twin = before == 0 ? known.find(touch.line ^ 1) : known.end();
        total.stretches += before == 0 && (twin == known.end() || twin->second.sectors[side] == 0);
      }
      // Another warp's fetch in the same step is still on its way.
      fetches |= line.fetched == each.time;
      line.sectors[0] |= touch.sectors;
      line.sectors[side] |= touch.sectors;
      const int bytes = std::min(line.bytes[side] + touch.bytes,
                                 results::sector_bytes * std::popcount(line.sectors[side]));
      total.bytes += bytes - line.bytes[side];
      line.bytes[side] = static_cast<std::uint8_t>(bytes);
    }
    total.fetching_requests += fetches ? 1 : 0;
  }
}

}  // namespace cuvette::detail::simt
