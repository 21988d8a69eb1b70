#include "arch/execution/trail.hpp"

#include <algorithm>
#include <utility>

#include "support/prefetch.hpp"

namespace heddle {
namespace {

/// Entries may repeat a line, and a cache that is not LRU keeps some for longer.
constexpr uint64_t kCachefulsKept = 3;
/// A line is listed again once this part of the cache has come after it, and so stays in a replay.
constexpr uint64_t kRefreshesPerCacheful = 4;
constexpr uint64_t kLargestCache = uint64_t{1} << 22;  // In lines.

/// A write makes no copy on its own side of the cache, and drops that of the other.
CachedLine after(CachedLine entry, CachedLine touch) {
  // As whole words, or the host would store them field by field and stall on reading them back.
  const auto bits = [](CachedLine line) { return std::bit_cast<uint64_t>(line); };
  const uint64_t sides = bits({0, 0, CachedLine::kEvenSms | CachedLine::kOddSms, 0});
  const uint64_t lacking = touch.dirty != 0 ? sides & ~(bits(entry) & bits(touch)) : 0;
  return std::bit_cast<CachedLine>((bits(entry) | bits(touch)) & ~lacking);
}

}  // namespace

Trail::Trail(uint64_t cache_bytes)
    : capacity_(std::min(cache_bytes / kLineBytes, kLargestCache)),
      kept_(kCachefulsKept * capacity_) {
  newest_.reserve(2 * capacity_);
}

void Trail::add(std::span<const CachedLine> touches) {
  constexpr size_t kAhead = 8;
  const uint64_t first_open = std::max(sealed_, legs_.empty() ? 0 : legs_.back().number);
  Counts counts = counts_;
  counts.touches += touches.size();
  for (size_t i = 0; i < touches.size(); ++i) {
    if (i + kAhead < touches.size()) prefetch(&newest_[touches[i + kAhead].line]);
    const CachedLine touch = touches[i];
    counts.sectors += std::popcount(static_cast<Sectors>(touch.valid));
    const auto [newest, owner] = newest_[touch.line];
    const uint32_t age = static_cast<uint32_t>(next_) - newest;
    const bool is_known = owner == static_cast<uint32_t>(touch.line);
    if (is_known && age - 1 < std::min(next_ - first_open, capacity_ / kRefreshesPerCacheful)) {
      if (CachedLine& entry = *(entries_.end() - age); entry.line == touch.line) {
        entry = after(entry, touch);
        continue;
      }
    }
    if (!is_known || age > capacity_) {
      ++counts.fresh_lines;
      const bool is_full = entries_.size() >= capacity_;
      counts.written_back += is_full && entries_[entries_.size() - capacity_].dirty != 0 ? 1 : 0;
    }
    append(after({}, touch));
  }
  counts_ = counts;
}

void Trail::append(CachedLine entry) {
  newest_[entry.line] = {static_cast<uint32_t>(next_++), static_cast<uint32_t>(entry.line)};
  entries_.push_back(entry);
  if (entries_.size() - (legs_.empty() ? 0 : legs_.back().index) > 2 * kept_) trim();
}

void Trail::trim() {
  const auto first =
      entries_.begin() + static_cast<ptrdiff_t>(legs_.empty() ? 0 : legs_.back().index);
  const auto kept = static_cast<ptrdiff_t>(kept_);
  if (entries_.end() - first > kept) entries_.erase(first, entries_.end() - kept);
}

size_t Trail::begin_leg() {
  if (!legs_.empty()) trim();
  legs_.push_back({entries_.size(), next_});
  return legs_.size() - 1;
}

void Trail::end_legs() {
  legs_.clear();
  if (entries_.size() > 2 * kept_) trim();
}

void Trail::play(uint64_t from, size_t leg, const std::function<void(CachedLine)>& visit) const {
  const Mark end = leg < legs_.size() ? legs_[leg] : Mark{entries_.size(), next_};
  const uint64_t count = std::min(end.number - std::min(end.number, from), kept_);
  std::ranges::for_each(std::span(entries_).first(end.index).last(count), visit);
}

}  // namespace heddle
