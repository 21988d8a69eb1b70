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

}  // namespace

[[gnu::flatten]] void list_touches(const Operation& op, const Footprint& footprint, unsigned sm,
                                   std::vector<CachedLine>& touches) {
  const bool writes = op.access == AccessKind::store || op.is_atomic() ||
                      (footprint.errand && footprint.errand->writes_global);
  const uint64_t holders = CachedLine::kHome | (writes ? 0 : CachedLine::side_of(sm));
  const auto add = [&](Line line, Sectors sectors) {
    // In place, or the host would store it field by field and stall on reading it back.
    touches.emplace_back() = {sectors, writes ? sectors : 0U, holders, line};
  };
  const auto add_range = [&](Address address, size_t bytes) {
    for_each_line(address, bytes, [&](Line line, unsigned first, unsigned count, size_t /*done*/) {
      add(line, sectors_of(first, count));
    });
  };
  if (footprint.errand) {
    for (const auto [address, bytes] : footprint.errand->global) add_range(address, bytes);
  } else if (footprint.texture_planes != 0 && !footprint.texels.empty()) {
    for (const Address texel : footprint.texels) add_range(texel, 1);
  } else if (footprint.global.any()) {
    const Address first = footprint.addresses[footprint.global.lowest()];
    if (footprint.is_contiguous)
      return add_range(first, footprint.global.count() * footprint.bytes);
    if (footprint.varying_bits < kSectorBytes) return add_range(first, 1);
    Line line = first / kLineBytes;
    Sectors sectors = 0;
    for (const unsigned lane : footprint.global) {
      const Address address = footprint.addresses[lane];
      if (address / kLineBytes != line)
        add(std::exchange(line, address / kLineBytes), std::exchange(sectors, 0));
      sectors |= 1U << (address % kLineBytes / kSectorBytes);
    }
    add(line, sectors);
  }
}

Trail::Trail(uint64_t cache_bytes)
    : capacity_(std::min(cache_bytes / kLineBytes, kLargestCache)),
      kept_(kCachefulsKept * capacity_) {
  newest_.reserve(2 * capacity_);
}

void Trail::add(std::span<const CachedLine> touches) {
  constexpr size_t kAhead = 8;
  counts_.touches += touches.size();
  for (size_t i = 0; i < touches.size(); ++i) {
    if (i + kAhead < touches.size()) prefetch(&newest_[touches[i + kAhead].line]);
    add(touches[i]);
  }
}

inline void Trail::add(CachedLine touch) {
  counts_.sectors += std::popcount(static_cast<Sectors>(touch.valid));
  const auto [newest, owner] = newest_[touch.line];
  const uint32_t age = static_cast<uint32_t>(next_) - newest;
  const bool is_known = owner == static_cast<uint32_t>(touch.line);
  std::deque<CachedLine>& entries = legs_.back().entries;
  if (is_known &&
      age - 1 < std::min({entries.size(), next_ - sealed_, capacity_ / kRefreshesPerCacheful})) {
    if (CachedLine& entry = entries[entries.size() - age]; entry.line == touch.line) {
      entry = std::bit_cast<CachedLine>(std::bit_cast<uint64_t>(entry) |
                                        std::bit_cast<uint64_t>(touch));
      return;
    }
  }
  counts_.fresh_lines += is_known && age <= capacity_ ? 0 : 1;
  append(touch);
}

void Trail::append(CachedLine entry) {
  newest_[entry.line] = {static_cast<uint32_t>(next_), static_cast<uint32_t>(entry.line)};
  Leg& leg = legs_.back();
  leg.entries.push_back(entry);
  if (leg.entries.size() > kept_) leg.entries.pop_front();
  leg.end = ++next_;
}

size_t Trail::begin_leg() {
  legs_.push_back({{}, next_});
  return legs_.size() - 2;
}

void Trail::end_legs() {
  std::deque<CachedLine>& past = legs_.front().entries;
  for (const Leg& leg : std::span(legs_).subspan(1)) {
    past.insert(past.end(), leg.entries.begin(), leg.entries.end());
    while (past.size() > kept_) past.pop_front();
  }
  legs_.resize(1);
  legs_.front().end = next_;
}

void Trail::play(uint64_t from, size_t leg, const std::function<void(CachedLine)>& visit) const {
  const auto played = std::span(legs_).first(std::min(leg, legs_.size() - 1) + 1);
  from = std::max(from, played.back().end - std::min(played.back().end, kept_));
  for (const auto& [entries, end] : played) {
    const uint64_t count = std::min<uint64_t>(end - std::min(end, from), entries.size());
    std::for_each(entries.end() - static_cast<ptrdiff_t>(count), entries.end(), visit);
  }
}

}  // namespace heddle
