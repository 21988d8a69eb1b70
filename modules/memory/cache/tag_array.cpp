#include "modules/memory/cache/tag_array.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <utility>

namespace heddle {

TagArray::TagArray(uint64_t bytes, unsigned ways, std::unique_ptr<ReplacementPolicy> policy,
                   SetIndex index, const PolicyHost* listeners)
    : index_(index),
      ways_(ways),
      is_blind_(policy->is_blind()),
      listeners_(listeners),
      policy_(std::move(policy)) {
  resize(bytes);
}

void TagArray::resize(uint64_t bytes) {
  const uint64_t sets = cache_seat(bytes, ways_).sets;
  if (sets == index_.sets()) return;
  clear();
  index_.resize(sets);
}

TagArray::Placed TagArray::insert(const Probe& probe, bool streaming) {
  if (tags_.empty()) {
    tags_.resize(size_t{index_.sets()} * ways_);
    ranks_.resize(tags_.size());
    fingerprints_.assign(tags_.size() + kGroupWays, 0);
  }
  const size_t way = choose_way(probe.first_way);
  ranks_[way] = blaming(kPolicy, [&] { return policy_->on_insert(); });
  if (knows_tenants()) [[unlikely]] {
    change_tenant(way);
  }
  fingerprints_[way] = fingerprint_of(probe.line);
  return {tags_[way], std::exchange(tags_[way], {0, 0, streaming, key_of(probe.line)})};
}

inline size_t TagArray::choose_way(size_t first_way) {
  // Ways fill in order and never empty singly, so a set is full once its last way is.
  const bool is_full = fingerprints_[first_way + ways_ - 1] != 0;
  if (!is_full) {
    const uint8_t* const all = fingerprints_.data();
    return static_cast<const uint8_t*>(std::memchr(all + first_way, 0, ways_)) - all;
  }
  if (has_streamed_) [[unlikely]] {
    const auto ways = std::views::iota(first_way, first_way + ways_);
    const size_t way = std::ranges::min(
        ways, {}, [&](size_t each) { return std::pair(tags_[each].streaming == 0, ranks_[each]); });
    if (tags_[way].streaming != 0) return way;
  }
  return first_way +
         picking(kPolicy, ways_, [&] { return policy_->victim({&ranks_[first_way], ways_}); });
}

std::vector<TagArray::Tag> TagArray::contents() const {
  std::vector<size_t> ways;
  for (size_t way = 0; way < tags_.size(); ++way) {
    if (tags_[way].key != 0) ways.push_back(way);
  }
  std::ranges::stable_sort(ways, {}, [&](size_t way) { return ranks_[way]; });
  std::vector<Tag> tags(ways.size());
  std::ranges::transform(ways, tags.begin(), [&](size_t way) { return tags_[way]; });
  return tags;
}

std::vector<Line> TagArray::lines() const {
  std::vector<Line> lines;
  for (const Tag tag : contents()) lines.push_back(tag.line());
  return lines;
}

void TagArray::clear() {
  tags_.clear();
  if (listeners_ != nullptr) listeners_->publish(event::Invalidation{});
}

const CacheAccess& TagArray::announce(Line line, const CacheAccess& access) {
  if (!watch_) watch_ = std::make_unique<Watch>();
  if (listeners_ != nullptr && listeners_->hears<event::Eviction>())
    watch_->tenants.resize(size_t{index_.sets()} * ways_);
  watch_->current = access;
  watch_->current.set = index_(line);
  watch_->current.sets = index_.sets();
  policy_->access_ = &watch_->current;
  return watch_->current;
}

[[gnu::noinline]] void TagArray::publish_read(const Probe& probe, Sectors fetched,
                                              Sectors merged) const {
  if (listeners_ == nullptr) return;
  if ((fetched | merged) == 0) return listeners_->publish(event::Hit{watch_->current});
  listeners_->publish(event::Miss{watch_->current, fetched, merged, probe.tag != nullptr});
}

[[gnu::noinline]] void TagArray::change_tenant(size_t way) {
  const Watch::Tenant last = std::exchange(watch_->tenants[way], {watch_->current});
  if (tags_[way].key != 0)
    listeners_->publish(event::Eviction{last.owner, watch_->current, last.was_reused});
}

}  // namespace heddle
