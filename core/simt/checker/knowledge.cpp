#include "simt/checker/knowledge.hpp"

#include <algorithm>
#include <iterator>

namespace cuvette::detail::simt {

knowledge::knowledge(channel_id channel, moment time)
    : facts_(std::make_shared<const facts>(facts{{{channel, time}}})) {}

bool knowledge::has(channel_id channel, moment time) const {
  if (!facts_) return false;
  const auto found = std::ranges::lower_bound(facts_->entries, channel, {}, &entry::channel);
  return time <= facts_->horizon ||
         (found != facts_->entries.end() && found->channel == channel && time <= found->time);
}

void knowledge::merge(const knowledge& other) {
  if (!other.facts_ || other.facts_ == facts_) return;
  if (!facts_) {
    facts_ = other.facts_;
    return;
  }
  facts both{{}, std::max(facts_->horizon, other.facts_->horizon)};
  std::vector<entry>& entries = both.entries;
  const auto latest_first = [](const entry& a, const entry& b) {
    return a.channel != b.channel ? a.channel < b.channel : a.time > b.time;
  };
  std::ranges::merge(facts_->entries, other.facts_->entries, std::back_inserter(entries),
                     latest_first);
  entries.erase(std::ranges::unique(entries, {}, &entry::channel).begin(), entries.end());
  constexpr std::size_t most_channels = 40;
  do {
    if (entries.size() > most_channels)
      both.horizon = std::max(both.horizon, std::ranges::min(entries, {}, &entry::time).time);
    std::erase_if(entries, [&](const entry& each) { return each.time <= both.horizon; });
  } while (entries.size() > most_channels);
  // Sharing keeps the next merge trivial.
  if (both == *other.facts_) {
    facts_ = other.facts_;
  } else if (both != *facts_) {
    facts_ = std::make_shared<const facts>(std::move(both));
  }
}

}  // namespace cuvette::detail::simt
